import fc from 'fast-check';
import { expect, test } from 'vitest';
import { crc32c, crc32cByTable } from '../../../src/kafka/protocol/crc32c.js';

function bitByBit(bytes) {
  let crc = -1;
  for (const byte of bytes) {
    crc ^= byte;
    for (let bit = 0; bit < 8; bit++) crc = (crc >>> 1) ^ (crc & 1 ? 0x82f63b78 : 0);
  }
  return ~crc;
}

test.for([
  ['nothing', Buffer.alloc(0), 0],
  ['the digits', Buffer.from('123456789'), 0xe3069283],
  ['32 zeros', Buffer.alloc(32), 0x8a9136aa],
  ['32 times 0xff', Buffer.alloc(32, 0xff), 0x62a8ab43],
])('of %s is the published value', ([, bytes, expected]) => {
  expect(crc32c(bytes) >>> 0).toBe(expected);
});

test.for([crc32c, crc32cByTable])('%o agrees with the definition, at any length and alignment', (checksum) => {
  const inputs = [fc.uint8Array({ maxLength: 5000, size: 'max' }), fc.nat(7), fc.nat(21)];
  const agrees = (whole, offset, start) => {
    const bytes = whole.subarray(offset);
    expect(checksum(bytes, start)).toBe(bitByBit(bytes.subarray(start)));
  };
  fc.assert(fc.property(...inputs, agrees), { seed: 1, numRuns: 100 });
});
