import { kafkaTest } from 'kafka-double/vitest';
import { expect } from 'vitest';

const test = kafkaTest({ brokers: 3, topics: { orders: { replicas: 3 } } });

test('by default a record goes at the first check after seven days, on every replica', async ({ kafka }) => {
  const partition = kafka.topic('orders').partition(0);
  await kafka.topic('orders').append({ value: 'a' });
  await kafka.clock.advance('7d');
  expect(await partition.records()).toHaveLength(1);
  await kafka.clock.advance('5m');
  expect(await partition.records()).toEqual([]);
  await partition.moveLeader();
  expect(await partition.describe()).toMatchObject({ logStartOffset: 1, highWatermark: 1 });
});

test('a record that is too old when it is written outlasts a matcher', async ({ kafka }) => {
  await kafka.topic('orders').append({ value: 'a', timestamp: 1000 });
  await expect(kafka.topic('orders')).toHaveRecords([{ value: 'a' }]);
  await kafka.clock.advance('5m');
  expect(await kafka.topic('orders').records()).toEqual([]);
});
