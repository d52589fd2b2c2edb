import { expect, test } from 'vitest';
import { clipRecords, previewBatch } from '../../src/history/batches.js';
import { buildBatch } from '../../src/kafka/protocol/records/build-batch.js';

const batchOf = (valueBytes) => buildBatch([{ timestamp: 0, value: Buffer.alloc(valueBytes) }]);
const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

test.for([100, 16_000])('heads of batches of %i B keep no other buffers alive', (valueBytes) => {
  const heads = Array.from({ length: 500 }, () => {
    const frame = Buffer.concat([Buffer.alloc(50), batchOf(valueBytes).bytes]);
    Buffer.allocUnsafe(3000); // what any other code takes from Node's pool meanwhile
    return clipRecords([frame.subarray(50)])[0];
  });
  const retained = sum([...new Set(heads.map(({ buffer }) => buffer))].map(({ byteLength }) => byteLength));
  expect(retained).toBeLessThan(1.2 * sum(heads.map(({ length }) => length)));
});

test("a small batch of the log's is shared, and a large one is left for retention to free", () => {
  const [small, large] = [100, 16_000].map((size) => batchOf(size).stamped({ baseOffset: 0, leaderEpoch: 0 }).bytes);
  const heads = clipRecords([small, large]);
  expect(heads[0]).toBe(small);
  expect(heads[1].buffer).not.toBe(large.buffer);
  expect(heads[1].equals(large.subarray(0, 2048))).toBe(true);
});

test('of a large batch of small records, only those of the preview are kept', () => {
  const records = Array.from({ length: 500 }, (_, index) => ({ timestamp: 0, value: Buffer.from(`record ${index}`) }));
  const [head] = clipRecords([buildBatch(records).bytes]);
  expect(head.length).toBe(buildBatch(records.slice(0, 5)).bytes.length);
  expect(previewBatch(head).map(({ value }) => value)).toEqual([0, 1, 2, 3, 4].map((index) => `record ${index}`));
});
