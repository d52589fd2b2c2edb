import { CompressionError } from '../../../protocol/compression/compression.js';
import { Errors, MalformedError } from '../../../protocol/error-codes.js';
import { At } from '../../../protocol/records/layout.js';
import { type RecordBatch, readBatches } from '../../../protocol/records/record-batch.js';
import type { Records } from '../../../protocol/tables.js';

const FIRST_VERSION_WITH_ZSTD = 7;

/** The one batch that a Produce request may have for a partition, or the error. The log checks its contents. */
export function producedBatch(records: Records | null, version: number): RecordBatch | number {
  const magic = records?.[0]?.[At.magic] ?? 2;
  if (magic !== 2) return magic < 2 ? Errors.INVALID_RECORD : Errors.CORRUPT_MESSAGE;
  try {
    const [batch, second] = readBatches(records);
    if (!batch) return Errors.INVALID_RECORD;
    if (version < FIRST_VERSION_WITH_ZSTD && batch.compression === 'zstd') return Errors.UNSUPPORTED_COMPRESSION_TYPE;
    return second ? Errors.INVALID_RECORD : batch;
  } catch (error) {
    if (error instanceof CompressionError) return Errors.UNKNOWN_SERVER_ERROR;
    if (error instanceof MalformedError) return Errors.CORRUPT_MESSAGE;
    throw error;
  }
}
