import { startKafka } from 'kafka-double';
import { expect, test } from 'vitest';
import { connect } from './support/billing.js';

test('an acknowledged record is lost', async () => {
  let acknowledged: unknown;
  async function sendWithAcks1(brokers: string[]) {
    const producer = connect(brokers).producer();
    await producer.connect();
    acknowledged = await producer.send({ topic: 'orders', acks: 1, messages: [{ value: 'a' }] });
    await producer.disconnect();
  }
  // SAMPLE docs/reference/brokers.md#brokers-and-the-controller
  expect(acknowledged).toMatchObject([{ errorCode: 0, baseOffset: '0' }]);
  expect(await orders.records()).toEqual([]);
  expect(await orders.partition(0).describe()).toMatchObject({ leader: 2 });
});
