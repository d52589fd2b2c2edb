import { type Compression, compressionOf, decompress } from '../compression/compression.js';
import { MalformedError } from '../error-codes.js';
import { claim } from '../frame-memory.js';
import { RecordsBudget } from '../limits.js';
import { Reader, readInt64 } from '../reader.js';
import type { Records } from '../tables.js';
import { writeInt64 } from '../writer.js';
import { At, Attribute, checksumOf, LOG_OVERHEAD } from './layout.js';
import { type Header, readRecord, skimRecord } from './record.js';

export interface LogRecord {
  readonly offset: number;
  readonly timestamp: number;
  readonly key: Buffer | null;
  readonly value: Buffer | null;
  readonly headers: readonly Header[];
}

/** A view of one record batch of version 2. Once stamped its bytes never change, so replicas can share it. */
export class RecordBatch {
  constructor(readonly bytes: Buffer) {}

  get baseOffset(): number {
    return readInt64(this.bytes, At.baseOffset);
  }
  get lastOffsetDelta(): number {
    return this.bytes.readInt32BE(At.lastOffsetDelta);
  }
  get lastOffset(): number {
    return this.baseOffset + this.lastOffsetDelta;
  }
  get partitionLeaderEpoch(): number {
    return this.bytes.readInt32BE(At.partitionLeaderEpoch);
  }
  get magic(): number {
    return this.bytes.readInt8(At.magic);
  }
  get crc(): number {
    return this.bytes.readUInt32BE(At.crc);
  }
  get hasValidCrc(): boolean {
    return this.crc === checksumOf(this.bytes);
  }
  /** Throws `MalformedError` for an id that Kafka does not know. */
  get compression(): Compression {
    return compressionOf(this.attributes & Attribute.compression);
  }
  get usesLogAppendTime(): boolean {
    return (this.attributes & Attribute.logAppendTime) !== 0;
  }
  get isTransactional(): boolean {
    return (this.attributes & Attribute.transactional) !== 0;
  }
  get isControl(): boolean {
    return (this.attributes & Attribute.control) !== 0;
  }
  get baseTimestamp(): number {
    return readInt64(this.bytes, At.baseTimestamp);
  }
  /** From when on the cleaner may remove its tombstones or its marker. It takes the base timestamp's place. */
  get deleteHorizon(): number | undefined {
    return this.attributes & Attribute.deleteHorizon ? this.baseTimestamp : undefined;
  }
  get maxTimestamp(): number {
    return readInt64(this.bytes, At.maxTimestamp);
  }
  get producerId(): number {
    return readInt64(this.bytes, At.producerId);
  }
  get producerEpoch(): number {
    return this.bytes.readInt16BE(At.producerEpoch);
  }
  get baseSequence(): number {
    return this.bytes.readInt32BE(At.baseSequence);
  }
  get recordCount(): number {
    return this.bytes.readInt32BE(At.recordCount);
  }
  private get attributes(): number {
    return this.bytes.readInt16BE(At.attributes);
  }

  /** Decompresses and parses the records. Throws `MalformedError` where they are not what the header promises. */
  records(budget = new RecordsBudget()): LogRecord[] {
    const { baseOffset, baseTimestamp, recordCount } = this;
    const appendTime = this.usesLogAppendTime ? this.maxTimestamp : undefined;
    const reader = this.openRecords(budget);
    const records: LogRecord[] = [];
    while (records.length < recordCount) {
      const { offsetDelta, timestampDelta, key, value, headers } = readRecord(reader);
      const timestamp = appendTime ?? baseTimestamp + timestampDelta;
      records.push({ offset: baseOffset + offsetDelta, timestamp, key, value, headers });
    }
    this.expectEnd(reader);
    return records;
  }

  /** As `records`, for a caller that needs none of their contents. It is several times faster. */
  skim(visit: (offset: number, timestamp: number, hasKey: boolean) => void, budget = new RecordsBudget()): void {
    const { baseOffset, baseTimestamp, recordCount } = this;
    const appendTime = this.usesLogAppendTime ? this.maxTimestamp : undefined;
    const reader = this.openRecords(budget);
    const outline = { offsetDelta: 0, timestampDelta: 0, hasKey: false };
    for (let index = 0; index < recordCount; index++) {
      skimRecord(reader, outline);
      visit(baseOffset + outline.offsetDelta, appendTime ?? baseTimestamp + outline.timestampDelta, outline.hasKey);
    }
    this.expectEnd(reader);
  }

  /** The batch with what a leader assigns. It owns its memory, so the log pins no other part of the request. */
  stamped(stamp: {
    baseOffset: number;
    leaderEpoch: number;
    maxTimestamp?: number;
    logAppendTime?: boolean;
  }): RecordBatch {
    const bytes = claim(this.bytes);
    writeInt64(bytes, stamp.baseOffset, At.baseOffset);
    bytes.writeInt32BE(stamp.leaderEpoch, At.partitionLeaderEpoch);
    const { maxTimestamp = this.maxTimestamp, logAppendTime = this.usesLogAppendTime } = stamp;
    if (maxTimestamp !== this.maxTimestamp || logAppendTime !== this.usesLogAppendTime) {
      const attributes = (this.attributes & ~Attribute.logAppendTime) | (logAppendTime ? Attribute.logAppendTime : 0);
      bytes.writeInt16BE(attributes, At.attributes);
      writeInt64(bytes, maxTimestamp, At.maxTimestamp);
      bytes.writeUInt32BE(checksumOf(bytes), At.crc);
    }
    return new RecordBatch(bytes);
  }

  private openRecords(budget: RecordsBudget): Reader {
    const { bytes, recordCount } = this;
    if (recordCount < 0) throw new MalformedError(`A batch has ${recordCount} records`);
    const reader = new Reader(decompress(this.compression, bytes.subarray(At.records), budget), 0, budget.items);
    reader.expectItems(recordCount);
    return reader;
  }

  private expectEnd(reader: Reader): void {
    if (reader.remaining > 0) throw new MalformedError(`A batch holds more than its ${this.recordCount} records`);
  }
}

/**
 * The whole batches in `records`, none of which may span two pieces. A cut tail, as a fetch's byte limit leaves, is
 * dropped. Throws `MalformedError` for a length too small for a header.
 */
export function readBatches(records: Records | null): RecordBatch[] {
  const batches: RecordBatch[] = [];
  for (const piece of records ?? []) {
    for (let start = 0; piece.length - start >= LOG_OVERHEAD; ) {
      const size = LOG_OVERHEAD + piece.readInt32BE(start + At.length);
      if (size < At.records) throw new MalformedError(`A batch of ${size} bytes is smaller than its header`);
      if (start + size > piece.length) break;
      batches.push(new RecordBatch(piece.subarray(start, start + size)));
      start += size;
    }
  }
  return batches;
}
