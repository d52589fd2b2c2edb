import { MalformedError } from '../error-codes.js';
import { RecordsBudget } from '../limits.js';
import type { Codec } from './codec.js';
import { gzip } from './gzip.js';
import { lz4 } from './lz4.js';
import { snappy } from './snappy.js';
import { zstd } from './zstd.js';

/** In the order of their ids. */
export const COMPRESSIONS = ['none', 'gzip', 'snappy', 'lz4', 'zstd'] as const;
export type Compression = (typeof COMPRESSIONS)[number];

const CODECS: Record<Exclude<Compression, 'none'>, Codec> = { gzip, snappy, lz4, zstd };

/** Compressed data that cannot be inflated. Kafka tells this apart from records that cannot be parsed. */
export class CompressionError extends MalformedError {}

export function compressionOf(id: number): Compression {
  const compression = COMPRESSIONS[id];
  if (compression === undefined) throw new CompressionError(`No compression has the id ${id}`);
  return compression;
}

export function compressionId(compression: Compression): number {
  return COMPRESSIONS.indexOf(compression);
}

export function compress(compression: Compression, bytes: Buffer): Buffer {
  return compression === 'none' ? bytes : CODECS[compression].compress(bytes);
}

/** Throws `CompressionError` for corrupt input, and for input that the budget does not cover. */
export function decompress(compression: Compression, bytes: Buffer, budget = new RecordsBudget()): Buffer {
  if (compression === 'none') return bytes;
  try {
    return CODECS[compression].decompress(bytes, budget);
  } catch (cause) {
    const reason = cause instanceof Error ? cause.message : String(cause);
    throw new CompressionError(`Cannot decompress ${compression} data: ${reason}`, { cause });
  }
}
