import { test } from 'kafka-double/vitest';
import { expect } from 'vitest';
import { kafkajsClient } from '../../specs/support/clients.js';

test("kafkajs throws CONCURRENT_TRANSACTIONS from sendOffsets while the last one's markers are written", async ({
  kafka,
}) => {
  await kafka.createTopic('orders');
  const markers = kafka.onStep('txn-markers').hold();
  const app = kafka.run(async ({ brokers }) => {
    const producer = await kafkajsClient.producer(brokers, { transactionalId: 'billing' });
    const commitOffset = async (offset) => {
      const transaction = await producer.transaction();
      const topics = [{ topic: 'orders', partitions: [{ partition: 0, offset }] }];
      await transaction.sendOffsets({ consumerGroupId: 'billing', topics });
      await transaction.commit();
    };
    await commitOffset('1');
    return commitOffset('2').catch((error) => error);
  });

  expect(await app.result()).toMatchObject({ type: 'CONCURRENT_TRANSACTIONS', retriable: true });
  // It is retriable, yet kafkajs did not try again.
  await expect(kafka).toHaveReceived('AddOffsetsToTxn', { times: 2 });
  await markers.release();
  await expect(kafka.group('billing')).toHaveCommitted({ orders: { 0: 1 } });
});
