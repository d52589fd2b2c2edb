import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import {
  COMPRESSIONS,
  CompressionError,
  compress,
  compressionId,
  compressionOf,
  decompress,
} from '../../../../src/kafka/protocol/compression/compression.js';
import { RecordsBudget } from '../../../../src/kafka/protocol/limits.js';
import { bytes, SEED } from '../support/arbitraries.js';
import { PAYLOADS } from '../support/payloads.js';

const hex = (text) => Buffer.from(text.replaceAll(' ', ''), 'hex');
const repetitive = fc
  .array(fc.tuple(bytes(), fc.nat(40)), { maxLength: 8 })
  .map((runs) => Buffer.concat(runs.flatMap(([piece, times]) => Array(times).fill(piece))));

test('ids are those of the batch attributes', () => {
  expect([0, 1, 2, 3, 4].map(compressionOf)).toEqual(['none', 'gzip', 'snappy', 'lz4', 'zstd']);
  expect(compressionId('zstd')).toBe(4);
  expect(() => compressionOf(5)).toThrow(CompressionError);
});

describe.for(COMPRESSIONS.slice(1))('%s', (compression) => {
  test('gives back what it was given', () => {
    const property = fc.property(repetitive, (data) =>
      decompress(compression, compress(compression, data)).equals(data),
    );
    fc.assert(property, { seed: SEED, examples: [Buffer.alloc(0), ...PAYLOADS].map((data) => [data]) });
  });

  test('makes repetitive data smaller', () => {
    expect(compress(compression, Buffer.alloc(200_000, 'order 17; ')).length).toBeLessThan(20_000);
  });

  test('refuses data that is cut short', () => {
    const whole = compress(compression, Buffer.alloc(200, 'order 17; '));
    // A snappy header with no block after it is a valid, empty stream.
    const lengths = [...whole.keys()].filter((length) => !(compression === 'snappy' && length === 16));
    for (const length of lengths) {
      expect(() => decompress(compression, whole.subarray(0, length)), `${length}`).toThrow(CompressionError);
    }
  });

  test('inflates up to the limit and no further', () => {
    const compressed = compress(compression, Buffer.alloc(200_000));
    expect(decompress(compression, compressed, new RecordsBudget(200_000))).toHaveLength(200_000);
    expect(() => decompress(compression, compressed, new RecordsBudget(199_999))).toThrow(CompressionError);
  });
});

test.for([
  ['snappy', 'a bare block', '08 04 6162 09 02', 'abababab'],
  ['zstd', 'a repeated byte', '28b52ffd 20 05 2b0000 61', 'aaaaa'],
  ['zstd', 'frames around a skippable one', '28b52ffd2001090000 61 502a4d18 01000000 00 28b52ffd2001090000 62', 'ab'],
  ['zstd', 'a window far larger than its content', '28b52ffd 00 88 090000 61', 'a'],
])('%s reads %s', ([compression, , input, output]) => {
  expect(decompress(compression, hex(input)).toString()).toBe(output);
});

test('snappy reads streams that follow each other', () => {
  const streams = ['a', 'b'].map((text) => compress('snappy', Buffer.from(text)));
  expect(decompress('snappy', Buffer.concat(streams)).toString()).toBe('ab');
});

test.for([
  ['snappy', 'a size that is only claimed', '8080808007 00 61', /claims/],
  ['snappy', 'a copy from before the start', '05 00 61 01 02', /corrupt/],
  ['snappy', 'a literal of 4 GiB', '01 fc faffffff 61', /corrupt/],
  ['lz4', 'a wrong header checksum', '04224d18 6040 00 00000000', /header/],
  ['lz4', 'blocks that depend on each other', '04224d18 4040 c0 00000000', /kind of frame/],
  ['lz4', 'a match from before the start', '04224d18 6040 82 05000000 10 61 0200 00 00000000', /corrupt|larger/],
  ['zstd', 'a size that is only claimed', '28b52ffd a0 00000007 090000 61', /corrupt/],
  ['zstd', 'a wrong content checksum', '28b52ffd 24 01 090000 61 00000000', /corrupt/],
  ['zstd', 'a window of 1 GiB', '28b52ffd 00 a0 090000 61', /kind of frame/],
])('%s refuses %s', ([compression, , input, message]) => {
  expect(() => decompress(compression, hex(input))).toThrow(message);
});
