import { Consumer, Producer, stringDeserializers, stringSerializers } from '@platformatic/kafka';
import { expect, test } from 'vitest';
import { cluster, keysOf } from './support/cluster.js';

const START = Date.UTC(2030, 0, 1);

async function startBilling({ brokers }) {
  const common = { clientId: 'billing', bootstrapBrokers: brokers };
  const producer = new Producer({ ...common, serializers: stringSerializers });
  const consumer = new Consumer({
    ...common,
    groupId: 'billing',
    sessionTimeout: 20_000,
    deserializers: stringDeserializers,
  });
  const orders = await consumer.consume({
    topics: ['orders'],
    mode: 'committed',
    fallbackMode: 'earliest',
    autocommit: false,
  });
  for await (const order of orders) {
    await producer.send({ messages: [{ topic: 'invoices', key: order.key, value: order.value }] });
    await order.commit();
  }
}

async function crashAndRestart() {
  const kafka = await cluster({ now: START, topics: { orders: {}, invoices: {} } });
  await kafka.topic('orders').append([...'abc'].map((key) => ({ key, value: key })));
  const crash = kafka.onRequest('OffsetCommit', { skip: 1 }).crash();
  const billing = kafka.run(startBilling);
  await crash.reached();
  await billing.restart();
  await kafka.settle();
  return kafka;
}

test("@platformatic/kafka runs on the cluster's clock, through a crash and its session timeout", async () => {
  const kafka = await crashAndRestart();
  const invoices = await kafka.topic('invoices').records();
  expect(await keysOf(kafka.topic('invoices'))).toEqual(['a', 'b', 'b', 'c']);
  expect(invoices.map(({ timestamp }) => Math.round((timestamp - START) / 20_000))).toEqual([0, 0, 1, 1]);
});

test('@platformatic/kafka gives the same history twice', async () => {
  expect((await crashAndRestart()).history()).toEqual((await crashAndRestart()).history());
});
