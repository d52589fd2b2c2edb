import { type Compression, CompressionError } from '../../protocol/compression/compression.js';
import { Errors, MalformedError } from '../../protocol/error-codes.js';
import { buildBatch } from '../../protocol/records/build-batch.js';
import type { RecordBatch } from '../../protocol/records/record-batch.js';
import type { TopicConfig } from '../config/topic-config.js';
import { type Refusal, refusal } from './refusal.js';
import type { AppendOptions } from './replica-log.js';
import { maxSegmentBytes } from './segment-limits.js';
import { type AcceptedRecords, validateRecords } from './validate-records.js';

export interface Validation extends Pick<AppendOptions, 'origin' | 'budget'> {
  readonly leaderEpoch: number;
  readonly config: TopicConfig;
  readonly baseOffset: number;
  readonly now: number;
}

type Validated = Refusal | { readonly ok: true; readonly batch: RecordBatch };

/** Checks a batch in Kafka's order, which decides the error of one with several faults, and gives what is stored. */
export function validateBatch(batch: RecordBatch, validation: Validation): Validated {
  const errorCode = headerError(batch, validation);
  if (errorCode !== undefined) return refusal(errorCode);
  try {
    const records = validateRecords(batch, validation.config, validation.now, validation.budget);
    return records.ok ? toStored(batch, records, validation) : records;
  } catch (error) {
    if (error instanceof CompressionError) return refusal(Errors.UNKNOWN_SERVER_ERROR);
    if (error instanceof MalformedError) return refusal(Errors.INVALID_RECORD);
    throw error;
  }
}

function headerError(batch: RecordBatch, { origin, config }: Validation): number | undefined {
  const fromClient = origin === 'client';
  if (fromClient && (batch.magic !== 2 || batch.baseOffset !== 0)) return Errors.INVALID_RECORD;
  if (batch.bytes.length > config.get('max.message.bytes')) return Errors.MESSAGE_TOO_LARGE;
  if (!fromClient) return undefined;
  if (!batch.hasValidCrc) return Errors.CORRUPT_MESSAGE;
  const countsAgree = batch.recordCount > 0 && batch.recordCount === batch.lastOffsetDelta + 1;
  const lacksSequence = batch.producerId >= 0 && batch.baseSequence < 0;
  return !countsAgree || batch.isControl || lacksSequence ? Errors.INVALID_RECORD : undefined;
}

function toStored(batch: RecordBatch, records: AcceptedRecords, validation: Validation): Validated {
  const { config, baseOffset, leaderEpoch, now } = validation;
  const compression = storedCompression(batch, config);
  let content = batch;
  if (compression !== batch.compression) {
    // Kafka checks that a producer has an epoch only where it builds the batch anew.
    if (batch.producerId !== -1 && batch.producerEpoch === -1) return refusal(Errors.UNKNOWN_SERVER_ERROR);
    content = recompressed(batch, compression);
    if (content.bytes.length > config.get('max.message.bytes')) return refusal(Errors.MESSAGE_TOO_LARGE);
  } else if (compression !== 'none' && !records.areNumbered) {
    // Kafka means to number them anew, but has skipped their keys and values by then, and fails.
    return refusal(Errors.UNKNOWN_SERVER_ERROR);
  }
  if (content.bytes.length > maxSegmentBytes(config)) return refusal(Errors.RECORD_LIST_TOO_LARGE);

  const logAppendTime = config.get('message.timestamp.type') === 'LogAppendTime';
  const maxTimestamp = logAppendTime ? now : records.maxTimestamp;
  return { ok: true, batch: content.stamped({ baseOffset, leaderEpoch, maxTimestamp, logAppendTime }) };
}

function storedCompression(batch: RecordBatch, config: TopicConfig): Compression {
  const type = config.get('compression.type');
  if (type === 'producer' || batch.isControl) return batch.compression;
  return type === 'uncompressed' ? 'none' : type;
}

function recompressed(batch: RecordBatch, compression: Compression): RecordBatch {
  const { producerId, producerEpoch, baseSequence, isTransactional: transactional } = batch;
  return buildBatch(batch.records(), { compression, producerId, producerEpoch, baseSequence, transactional });
}
