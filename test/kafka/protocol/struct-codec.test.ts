import { deepStrictEqual, throws } from 'node:assert';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { MalformedError } from '../../../src/kafka/protocol/error-codes.js';
import { API_TABLES } from '../../../src/kafka/protocol/generated/api-tables.js';
import { Reader } from '../../../src/kafka/protocol/reader.js';
import { messageCodec } from '../../../src/kafka/protocol/struct-codec.js';
import { isFlexible } from '../../../src/kafka/protocol/tables.js';
import { draftOf, encode, MESSAGES, SEED, versionsOf } from './support/arbitraries.js';

function decode(table, version, bytes) {
  const reader = new Reader(bytes);
  const message = messageCodec(table, version).read(reader);
  deepStrictEqual(reader.remaining, 0);
  return message;
}

function forEveryVersion(table, numRuns, check) {
  for (const version of versionsOf(table)) {
    const property = fc.property(draftOf(table, version), fc.nat(), (draft, pick) => check(version, draft, pick));
    fc.assert(property, { seed: SEED, numRuns, examples: [[{}, 0]] });
  }
}

describe.for(MESSAGES)('$name', ({ table }) => {
  test('reads what was written, and refuses it cut short', () => {
    forEveryVersion(table, 8, (version, draft, pick) => {
      const bytes = encode(table, version, draft);
      const message = decode(table, version, bytes);
      deepStrictEqual(message, messageCodec(table, version).complete(draft));
      deepStrictEqual(encode(table, version, message), bytes);
      if (bytes.length > 0)
        throws(() => decode(table, version, bytes.subarray(0, pick % bytes.length)), MalformedError);
    });
  });

  test('skips unknown tags, and meets damage with nothing worse than MalformedError', () => {
    const newer = {
      ...table,
      fields: [...table.fields, { name: 'later', type: 'string', versions: [0, 99], tag: 300 }],
    };
    forEveryVersion(table, 4, (version, draft, pick) => {
      const bytes = encode(table, version, draft);
      if (isFlexible(table, version)) {
        const extended = encode(newer, version, { ...draft, later: 'news' });
        deepStrictEqual(extended.length, bytes.length + 8);
        deepStrictEqual(decode(table, version, extended), decode(table, version, bytes));
      }
      bytes[pick % bytes.length] ^= 0xff;
      try {
        messageCodec(table, version).read(new Reader(bytes));
      } catch (error) {
        if (!(error instanceof MalformedError)) throw error;
      }
    });
  });
});

describe('a field', () => {
  const { request, response } = API_TABLES.Metadata;

  test('that the version lacks is not written, and reads as its default', () => {
    const bytes = encode(request, 3, { topics: [], allowAutoTopicCreation: false });
    expect(bytes.toString('hex')).toBe('00000000');
    expect(decode(request, 3, bytes).allowAutoTopicCreation).toBe(true);
  });

  test('is null only at the versions that allow it', () => {
    expect(encode(request, 1, { topics: null }).toString('hex')).toBe('ffffffff');
    expect(() => encode(request, 0, { topics: null })).toThrow(TypeError);
    expect(() => decode(request, 0, Buffer.from('ffffffff', 'hex'))).toThrow(MalformedError);
  });

  test('cannot claim more items than there are bytes', () => {
    expect(() => decode(request, 1, Buffer.from('7fffffff', 'hex'))).toThrow(/cannot fit/);
  });

  test('cannot hold a string of more than 32767 bytes', () => {
    expect(() => encode(response, 12, { clusterId: 'x'.repeat(32768) })).toThrow(RangeError);
  });
});
