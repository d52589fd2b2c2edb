import { Kafka, logLevel } from 'kafkajs';
import { expect, onTestFinished, test } from 'vitest';
import { startKafka } from '../../src/index.js';

async function clusterWithTopic() {
  const kafka = await startKafka({ brokers: 2, target: 'double' });
  onTestFinished(() => kafka.stop());
  const topic = await kafka.createTopic('orders', { replicas: [[1]] });
  return { kafka, replicas: async () => (await topic.partition(0).describe()).replicas };
}

async function startMove(brokers) {
  const admin = new Kafka({ brokers, logLevel: logLevel.NOTHING }).admin();
  await admin.connect();
  const topics = [{ topic: 'orders', partitionAssignment: [{ partition: 0, replicas: [2] }] }];
  await admin.alterPartitionReassignments({ topics });
  return admin;
}

test('a move that a simulated process asks for takes time', async () => {
  const { kafka, replicas } = await clusterWithTopic();
  await kafka.wait(new Promise((resolve) => kafka.run(({ brokers }) => startMove(brokers).then(resolve))));

  await kafka.clock.advance('150ms');
  expect(await replicas()).toEqual([2, 1]);
  await kafka.clock.advance('50ms');
  expect(await replicas()).toEqual([2]);
});

test.for(['stays', 'hangs up'])('a move ends while the clock stands still, if a real-time client %s', async (does) => {
  const { kafka, replicas } = await clusterWithTopic();
  const admin = await startMove(kafka.brokers);
  if (does === 'hangs up') await admin.disconnect();

  await expect.poll(replicas, { timeout: 4000 }).toEqual([2]);
  await admin.disconnect();
});
