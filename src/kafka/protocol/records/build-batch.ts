import { type Compression, compress, compressionId } from '../compression/compression.js';
import { Writer } from '../writer.js';
import { At, Attribute, checksumOf, LOG_OVERHEAD } from './layout.js';
import { type Header, writeRecord } from './record.js';
import { type LogRecord, RecordBatch } from './record-batch.js';

export interface RecordDraft {
  readonly timestamp: number;
  readonly key?: Buffer | null;
  readonly value?: Buffer | null;
  readonly headers?: readonly Header[];
  /** Its place in the list, unless given. */
  readonly offsetDelta?: number;
}

export interface BatchOptions {
  readonly compression?: Compression;
  readonly producerId?: number;
  readonly producerEpoch?: number;
  readonly baseSequence?: number;
  readonly transactional?: boolean;
  readonly control?: boolean;
}

interface BatchHeader extends BatchOptions {
  readonly baseOffset: number;
  readonly leaderEpoch: number;
  readonly lastOffsetDelta: number;
  readonly maxTimestamp: number;
  readonly logAppendTime?: boolean;
  readonly deleteHorizon?: number | undefined;
}

/** A batch as a producer sends it: at offset 0, with no leader epoch. */
export function buildBatch(records: readonly RecordDraft[], options: BatchOptions = {}): RecordBatch {
  const lastOffsetDelta = records.at(-1)?.offsetDelta ?? records.length - 1;
  const maxTimestamp = latestTimestamp(records);
  return encode(records, { baseOffset: 0, leaderEpoch: -1, lastOffsetDelta, maxTimestamp, ...options });
}

/**
 * A stored batch with only some of its records, or none. It keeps its range of offsets, and so its producer's sequence.
 * It owns its memory.
 */
export function rebuildBatch(batch: RecordBatch, kept: readonly LogRecord[], deleteHorizon?: number): RecordBatch {
  const { baseOffset, lastOffsetDelta, producerId, producerEpoch, baseSequence, partitionLeaderEpoch } = batch;
  const isEmpty = kept.length === 0;
  const place = { baseOffset, leaderEpoch: partitionLeaderEpoch };
  const records = kept.map((record) => ({ ...record, offsetDelta: record.offset - baseOffset }));
  return encode(records, {
    ...place,
    lastOffsetDelta,
    producerId,
    producerEpoch,
    baseSequence,
    transactional: batch.isTransactional,
    control: batch.isControl,
    logAppendTime: batch.usesLogAppendTime,
    compression: isEmpty ? 'none' : batch.compression,
    maxTimestamp: isEmpty ? batch.maxTimestamp : latestTimestamp(kept),
    deleteHorizon,
  }).stamped(place);
}

function latestTimestamp(records: readonly RecordDraft[]): number {
  return records.reduce((latest, { timestamp }) => Math.max(latest, timestamp), records[0]?.timestamp ?? -1);
}

function encode(records: readonly RecordDraft[], header: BatchHeader): RecordBatch {
  const { compression = 'none', producerId = -1, producerEpoch = -1, baseSequence = -1, deleteHorizon } = header;
  const baseTimestamp = deleteHorizon ?? records[0]?.timestamp ?? -1;
  const content = new Writer();
  records.forEach(({ timestamp, key = null, value = null, headers = [], offsetDelta }, index) => {
    const timestampDelta = timestamp - baseTimestamp;
    writeRecord(content, { offsetDelta: offsetDelta ?? index, timestampDelta, key, value, headers });
  });
  const payload = compress(compression, content.toBuffer());

  const writer = new Writer();
  writer.int64(header.baseOffset);
  writer.int32(At.records + payload.length - LOG_OVERHEAD);
  writer.int32(header.leaderEpoch);
  writer.int8(2);
  writer.int32(0); // the checksum, once the rest is there
  writer.int16(
    compressionId(compression) |
      (header.logAppendTime ? Attribute.logAppendTime : 0) |
      (header.transactional ? Attribute.transactional : 0) |
      (header.control ? Attribute.control : 0) |
      (deleteHorizon === undefined ? 0 : Attribute.deleteHorizon),
  );
  writer.int32(header.lastOffsetDelta);
  writer.int64(baseTimestamp);
  writer.int64(header.maxTimestamp);
  writer.int64(producerId);
  writer.int16(producerEpoch);
  writer.int32(baseSequence);
  writer.int32(records.length);
  writer.bytes(payload);
  const bytes = writer.toBuffer();
  bytes.writeUInt32BE(checksumOf(bytes), At.crc);
  return new RecordBatch(bytes);
}
