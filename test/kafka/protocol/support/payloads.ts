import { createHash } from 'node:crypto';

/** Bytes that do not compress, the same on every run. */
export const noise = (length) => createHash('shake256', { outputLength: length }).update('noise').digest();

/** Around the sizes at which each format starts a new block. */
export const PAYLOADS = [
  Buffer.from('a'),
  Buffer.from('abcdefgh, abcdefgh'),
  ...[32_768, 65_520, 65_536, 131_073].map((length) => Buffer.alloc(length, 'order 17 was paid; ')),
  noise(70_000),
  Buffer.concat([noise(900), Buffer.alloc(300_000), noise(900)]),
];
