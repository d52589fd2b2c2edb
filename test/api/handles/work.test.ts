import { createHook } from 'node:async_hooks';
import { kafkaTest } from 'kafka-double/vitest';
import { afterEach, expect, vi } from 'vitest';
import { subjectOf } from '../../../src/api/handles/subjects.js';
import { LogReader } from '../../../src/api/handles/topics/log-reader.js';
import { OwnCalls } from '../../../src/api/own-calls.js';
import { RecordBatch } from '../../../src/kafka/protocol/records/record-batch.js';

const PARTITIONS = 200;
const test = kafkaTest({ topics: { wide: { partitions: PARTITIONS }, long: {} } });
const indexes = Array.from({ length: PARTITIONS }, (_, index) => index);
const oneEach = indexes.map((partition) => ({ partition, value: 'x' }));

afterEach(() => vi.restoreAllMocks());

async function requestsOf(api, work) {
  const call = vi.spyOn(OwnCalls.prototype, 'call').mockClear();
  await work();
  expect(call).toHaveBeenCalled();
  return call.mock.calls.filter(([, asked]) => asked === api).length;
}

async function promisesOf(work) {
  let count = 0;
  const hook = createHook({ init: (_id, type) => (count += type === 'PROMISE' ? 1 : 0) }).enable();
  await work().finally(() => hook.disable());
  return count;
}

test('an append to many partitions looks the topic up once', async ({ kafka }) => {
  expect(await requestsOf('Metadata', () => kafka.topic('wide').append(oneEach))).toBe(1);
});

test.for(['describe', 'records', 'segments'])(
  "a partition's %s() does not look up the whole topic",
  async (method, { kafka }) => {
    expect(await requestsOf('Metadata', () => kafka.topic('wide').partition(7)[method]())).toBe(0);
  },
);

test("a share group's progress is looked up and replayed once for all its partitions", async ({ kafka }) => {
  // The first commit creates the coordinators' topic.
  await kafka.group('other').setOffsets({ long: 'earliest' });
  const queue = kafka.group('shared');
  const { runtime } = subjectOf(queue).context;
  const join = { groupId: 'shared', memberId: 'one', subscribedTopicNames: ['wide'] };
  await runtime.call(1, 'ShareGroupHeartbeat', join);
  await runtime.call(1, 'ShareGroupHeartbeat', { ...join, memberEpoch: -1 });
  await queue.setOffsets({ wide: 'earliest' });
  const read = vi.spyOn(LogReader.prototype, 'read');
  let offsets;
  expect(await requestsOf('Metadata', async () => (offsets = await queue.offsets()))).toBeLessThan(5);
  expect(Object.keys(offsets.wide)).toHaveLength(PARTITIONS);
  const replayed = read.mock.calls.map(([{ index }]) => index);
  expect(replayed).toEqual([...new Set(replayed)]);
});

test('without a codec, writing and reading take no promise for each record', async ({ kafka }) => {
  const topic = kafka.topic('long');
  const records = Array(3000).fill({ value: 'x' });
  expect(await promisesOf(() => topic.append(records))).toBeLessThan(records.length);
  expect(await promisesOf(() => topic.records())).toBeLessThan(records.length);
});

test('records() keeps nothing of what it has parsed', async ({ kafka }) => {
  const topic = kafka.topic('long');
  await topic.append({ value: 'x' });
  await topic.records();
  const parse = vi.spyOn(RecordBatch.prototype, 'records');
  await topic.records();
  expect(parse).toHaveBeenCalledOnce();
});
