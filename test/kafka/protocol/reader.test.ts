import fc from 'fast-check';
import { expect, test } from 'vitest';
import { MalformedError } from '../../../src/kafka/protocol/error-codes.js';
import { Reader } from '../../../src/kafka/protocol/reader.js';
import { Writer } from '../../../src/kafka/protocol/writer.js';
import { bytes, SEED } from './support/arbitraries.js';

function written(method, value) {
  const writer = new Writer();
  writer[method](value);
  return writer.toBuffer();
}

test.for([
  ['varint', 'varint', fc.integer()],
  ['varlong', 'varint', fc.maxSafeInteger()],
  ['unsignedVarint', 'unsignedVarint', fc.integer({ min: 0, max: 2 ** 32 - 1 })],
  ['int64', 'int64', fc.maxSafeInteger()],
])('%s reads what was written, and not a part of it', ([read, write, values]) => {
  const property = fc.property(values, (value) => {
    const encoded = written(write, value);
    const reader = new Reader(encoded);
    expect([reader[read](), reader.remaining]).toEqual([value, 0]);
    expect(() => new Reader(encoded.subarray(0, -1))[read]()).toThrow(MalformedError);
  });
  fc.assert(property, { seed: SEED, numRuns: 300 });
});

test.for([
  [0, '00'],
  [-1, '01'],
  [63, '7e'],
  [-64, '7f'],
  [64, '8001'],
  [2 ** 31 - 1, 'feffffff0f'],
  [-(2 ** 31), 'ffffffff0f'],
  [2 ** 40, '808080808040'],
])('the varint of %i is %s', ([value, hex]) => {
  expect(written('varint', value).toString('hex')).toBe(hex);
});

test('the ends of int64 survive, though no double holds the largest', () => {
  for (const hex of ['7fffffffffffffff', '8000000000000000']) {
    expect(written('int64', new Reader(Buffer.from(hex, 'hex')).int64()).toString('hex')).toBe(hex);
  }
});

test('a varint or varlong that goes on too long is malformed', () => {
  expect(() => new Reader(Buffer.from('808080808000', 'hex')).varint()).toThrow(MalformedError);
  expect(() => new Reader(Buffer.from('8080808080808080808000', 'hex')).varlong()).toThrow(MalformedError);
});

test('a writer keeps its order across shared and copied pieces', () => {
  const piece = fc.oneof(
    bytes(),
    fc.nat(3000).map((size) => Buffer.alloc(size, size % 251)),
  );
  const property = fc.property(fc.array(piece, { maxLength: 20 }), (pieces) => {
    const writer = new Writer();
    for (const next of pieces) writer.bytes(next);
    const expected = Buffer.concat(pieces);
    return writer.length === expected.length && writer.toBuffer().equals(expected);
  });
  fc.assert(property, { seed: SEED });
});
