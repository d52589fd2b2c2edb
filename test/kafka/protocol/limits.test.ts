import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import { createRequest, createResponse } from '../../../src/kafka/protocol/apis.js';
import { littleEndian } from '../../../src/kafka/protocol/compression/codec.js';
import { compress, decompress } from '../../../src/kafka/protocol/compression/compression.js';
import { decodeVersioned, encodeVersioned } from '../../../src/kafka/protocol/data.js';
import { decodeRequest, decodeResponse, encodeRequest, encodeResponse } from '../../../src/kafka/protocol/frames.js';
import { MAX_BATCH_ITEMS, MAX_REQUEST_ITEMS, RecordsBudget } from '../../../src/kafka/protocol/limits.js';
import { buildBatch } from '../../../src/kafka/protocol/records/build-batch.js';
import { At } from '../../../src/kafka/protocol/records/layout.js';
import { RecordBatch } from '../../../src/kafka/protocol/records/record-batch.js';
import { Writer } from '../../../src/kafka/protocol/writer.js';
import { sealed } from '../../fuzz/support/batches.js';

const throughTheWire = (api, body) => decodeRequest(encodeRequest(createRequest(api, body))).body;

describe('a request', () => {
  test('has one budget for all of its lists', () => {
    const topics = (count) => [count, MAX_REQUEST_ITEMS / 2].map((length) => ({ partitions: Array(length).fill(0) }));
    expect(throughTheWire('ElectLeaders', { topicPartitions: topics(MAX_REQUEST_ITEMS / 2 - 2) })).toBeDefined();
    expect(() => throughTheWire('ElectLeaders', { topicPartitions: topics(MAX_REQUEST_ITEMS / 2 - 1) })).toThrow(
      'at most 250000 list items',
    );
  });

  test('cannot hold a string that would not fit in the answer', () => {
    const frame = encodeRequest(createRequest('DeleteGroups', { groupsNames: ['a'.repeat(20_000)] }));
    expect(() => decodeRequest(frame.fill(0xff, 100, 19_000))).toThrow('too long once its bad UTF-8 is replaced');
  });
});

test("a consumer's subscription has the budget of a request", () => {
  const name = 'ConsumerProtocolSubscription';
  const read = (count) => decodeVersioned(name, encodeVersioned(name, 0, { topics: Array(count).fill('') })).data;
  expect(read(MAX_REQUEST_ITEMS).topics).toHaveLength(MAX_REQUEST_ITEMS);
  expect(() => read(MAX_REQUEST_ITEMS + 1)).toThrow('at most 250000 list items');
});

test('an error message that is too long for its field is cut', () => {
  const response = createResponse(createRequest('CreateTopics', {}), {
    topics: [{ errorMessage: '€'.repeat(40_000) }],
  });
  const { body } = decodeResponse('CreateTopics', response.version, Buffer.concat(encodeResponse(response)));
  expect(body.topics[0].errorMessage).toMatch(/^€{10000,}…$/);
});

describe('a small batch cannot fill the heap', () => {
  const { bytes } = buildBatch([{ timestamp: 0 }]);
  const batchOf = (content, count) => new RecordBatch(sealed(bytes, gzipSync(content), 'gzip', count));

  test('with records', () => {
    const record = bytes.subarray(At.records);
    const count = MAX_BATCH_ITEMS + 1;
    expect(() => batchOf(Buffer.alloc(record.length * count, record), count).records()).toThrow(
      'at most 1000000 records',
    );
  });

  test('with headers', () => {
    const [record, content] = [new Writer(), new Writer()];
    for (const field of [0, 0, 0, -1, -1, MAX_BATCH_ITEMS]) record.varint(field);
    record.bytes(Buffer.alloc(2 * MAX_BATCH_ITEMS));
    content.varint(record.length);
    content.bytes(record.toBuffer());
    expect(() => batchOf(content.toBuffer(), 1).records()).toThrow('at most 1000000 records and headers');
  });
});

describe('batches on one budget', () => {
  test.for(['gzip', 'snappy', 'lz4', 'zstd'])('inflate no further than it goes, in %s', (compression) => {
    const budget = new RecordsBudget(2000);
    const inflate = (size) => decompress(compression, compress(compression, Buffer.alloc(size)), budget);
    expect([inflate(1000).length, inflate(1000).length]).toEqual([1000, 1000]);
    expect(() => inflate(1)).toThrow('inflates to more than 0 bytes');
  });

  test('are still read after a small one that is corrupt', () => {
    const budget = new RecordsBudget();
    const bytes = gzipSync('a');
    expect(() => decompress('gzip', bytes.subarray(0, -1), budget)).toThrow('unexpected end');
    expect(decompress('gzip', bytes, budget).toString()).toBe('a');
  });
});

test('zstd data with a huge window and many tiny blocks is read', () => {
  const repeated = (size, isLast = 0) => Buffer.concat([littleEndian((size << 3) | 2 | isLast, 3), Buffer.of(0)]);
  const header = Buffer.from('28b52ffd0088', 'hex');
  const blocks = [...Array(1024).fill(repeated(2 ** 17)), ...Array(100_000).fill(repeated(1)), repeated(1, 1)];
  expect(decompress('zstd', Buffer.concat([header, ...blocks])).length).toBe(2 ** 27 + 100_001);
});
