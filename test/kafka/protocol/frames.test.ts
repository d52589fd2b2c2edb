import { deepStrictEqual } from 'node:assert';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { API_NAMES, createRequest, createResponse } from '../../../src/kafka/protocol/apis.js';
import { MalformedError } from '../../../src/kafka/protocol/error-codes.js';
import {
  decodeRequest,
  decodeRequestHeader,
  decodeResponse,
  encodeRequest,
  encodeResponse,
} from '../../../src/kafka/protocol/frames.js';
import { API_TABLES } from '../../../src/kafka/protocol/generated/api-tables.js';
import { draftOf, SEED, text, versionsOf } from './support/arbitraries.js';

test.for(API_NAMES)('%s survives its frames at every version', (api) => {
  const tables = API_TABLES[api];
  for (const version of versionsOf(tables.request)) {
    const header = fc.record({ version: fc.constant(version), correlationId: fc.integer(), clientId: fc.option(text) });
    const drafts = [draftOf(tables.request, version), draftOf(tables.response, version)];
    const property = fc.property(header, ...drafts, (fields, asked, answered) => {
      const request = createRequest(api, asked, fields);
      const response = createResponse(request, answered);
      const frames = [encodeRequest(request), Buffer.concat(encodeResponse(response))];
      for (const frame of frames) deepStrictEqual(frame.readInt32BE(), frame.length - 4);
      deepStrictEqual(decodeRequest(frames[0]), request);
      deepStrictEqual(decodeResponse(api, version, frames[1]), response);
    });
    fc.assert(property, { seed: SEED, numRuns: 2 });
  }
});

test('a flexible request header keeps its client id in the old form', () => {
  const frame = encodeRequest(createRequest('ApiVersions', {}, { version: 3, correlationId: 7, clientId: 'a' }));
  expect(frame.toString('hex')).toBe('0000000f' + '0012' + '0003' + '00000007' + '000161' + '00' + '010100');
});

test('the header of an ApiVersions response has no tags, even where its body has', () => {
  const frame = Buffer.concat(encodeResponse(createResponse({ api: 'ApiVersions', version: 3, correlationId: 7 }, {})));
  expect(frame.toString('hex')).toBe('0000000c' + '00000007' + '0000' + '01' + '00000000' + '00');
});

test('an unknown version has a header but no body, and an unknown API has neither', () => {
  const frame = encodeRequest(createRequest('ApiVersions', {}, { correlationId: 7 }));
  frame.writeInt16BE(99, 6);
  expect(decodeRequestHeader(frame)).toMatchObject({ api: 'ApiVersions', version: 99, correlationId: 7 });
  expect(() => decodeRequest(frame)).toThrow(MalformedError);
  frame.writeInt16BE(999, 4);
  expect(() => decodeRequestHeader(frame)).toThrow(MalformedError);
});

test('a response shares the batches that it carries', () => {
  const batch = Buffer.alloc(5000);
  const body = { responses: [{ partitions: [{ records: [batch] }] }] };
  const pieces = encodeResponse(createResponse({ api: 'Fetch', version: 12, correlationId: 1 }, body));
  expect(pieces.includes(batch)).toBe(true);
});
