import { Kafka } from 'kafkajs';
import { expect, test } from 'vitest';

test('starts three brokers, and stops them', async () => {
  // SAMPLE docs/reference/cluster.md#the-cluster
  expect(kafka.brokers).toHaveLength(3);
  await expect(kafka.topic('orders').records()).rejects.toThrow(/stopped/);
});
