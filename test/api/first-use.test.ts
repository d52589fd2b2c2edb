import { expect, test, vi } from 'vitest';
import { RawClient } from '../../specs/support/raw-client.js';
import { ask } from '../../src/targets/real/probe.js';
import { cluster } from './support/cluster.js';

const firstUse = { topics: [{ name: 'orders' }], allowAutoTopicCreation: true };

test('a topic that a client makes by using it appears after 50 ms, on every broker', async () => {
  const kafka = await cluster({ brokers: 2 });
  const raw = new RawClient(kafka);
  const [first, second] = [await raw.connect(1), await raw.connect(2)];
  const described = async () => [
    (await first.call('Metadata', firstUse)).topics[0].partitions.length,
    (await second.call('Metadata', { topics: null })).topics.filter(({ name }) => name === 'orders').length,
    (await second.call('DescribeTopicPartitions', firstUse)).topics[0].partitions.length,
  ];

  expect(await described()).toEqual([0, 0, 0]);
  await kafka.clock.advance(40);
  expect(await described()).toEqual([0, 0, 0]);
  await kafka.clock.advance(10);
  expect(await described()).toEqual([1, 1, 1]);
});

test('for a client in real time it appears while the clock stands still, also once that has hung up', async () => {
  const kafka = await cluster();
  const [before, [host, port]] = [kafka.clock.now(), kafka.brokers[0].split(':')];
  const partitions = async () => (await ask({ host, port: Number(port) }, 'Metadata', firstUse)).topics[0].partitions;

  expect(await partitions()).toEqual([]);
  await vi.waitFor(async () => expect(await partitions()).toHaveLength(1), { timeout: 60_000 });
  expect(kafka.clock.now()).toBe(before);
});

test("the test's own append does not wait for it", async () => {
  const kafka = await cluster();
  await (await new RawClient(kafka).connect()).call('Metadata', firstUse);
  const before = kafka.clock.now();

  await kafka.topic('orders').append({ value: 'a' });
  await kafka.topic('other').append({ value: 'a' });
  expect(kafka.clock.now()).toBe(before);
});
