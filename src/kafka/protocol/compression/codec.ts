import type { RecordsBudget } from '../limits.js';
import type { Reader } from '../reader.js';

export interface Codec {
  compress(bytes: Buffer): Buffer;
  /** Throws for corrupt input, and before it allocates more than the budget has left for the result. */
  decompress(bytes: Buffer, budget: RecordsBudget): Buffer;
}

export function* chunksOf(bytes: Buffer, chunkBytes: number): Iterable<Buffer> {
  for (let start = 0; start < bytes.length; start += chunkBytes) yield bytes.subarray(start, start + chunkBytes);
}

export function readLittleEndian(reader: Reader, byteCount: number): number {
  let value = 0;
  for (let index = 0; index < byteCount; index++) value += (reader.int8() & 0xff) * 256 ** index;
  return value;
}

export function littleEndian(value: number, byteCount: number): Buffer {
  const bytes = Buffer.alloc(byteCount);
  bytes.writeUIntLE(value, 0, byteCount);
  return bytes;
}
