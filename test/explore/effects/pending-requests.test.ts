import { Kafka } from 'kafkajs';
import { expect, onTestFinished, test } from 'vitest';
import { startCluster } from '../../../src/api/start-kafka.js';
import { PendingRequests } from '../../../src/explore/effects/pending-requests.js';

test('a slow answer is waited for, and so is the write that follows it', async () => {
  const { kafka, faultControl } = await startCluster({ topics: { invoices: {} } }, {});
  onTestFinished(() => kafka.stop());
  const pending = new PendingRequests(faultControl.runtime);
  kafka.onRequest('Produce', { times: 2 }).delay('9s');
  kafka.run(async ({ brokers }) => {
    const producer = new Kafka({ brokers, logLevel: 0 }).producer();
    await producer.connect();
    for (const value of ['a', 'b']) await producer.send({ topic: 'invoices', messages: [{ value }] });
  });
  await pending.awaitAnswers();
  expect(await kafka.topic('invoices').records()).toHaveLength(2);
});
