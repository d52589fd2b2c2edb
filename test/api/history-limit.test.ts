import 'kafka-double/vitest';
import { expect, test } from 'vitest';
import { startKafka } from '../../src/api/start-kafka.js';
import { cluster, kafkajs } from './support/cluster.js';

const send = (kafka, count) =>
  kafka
    .run(async ({ brokers }) => {
      const producer = kafkajs(brokers).producer();
      await producer.connect();
      for (let sent = 0; sent < count; sent++) await producer.send({ topic: 'orders', messages: [{ value: 'a' }] });
      await producer.disconnect();
    })
    .result();

test('matchers work as ever until something is dropped', async () => {
  const kafka = await cluster({ historyLimit: 1000 });
  await send(kafka, 3);
  await expect(kafka).toHaveReceived('Produce', { times: 3 });
  await expect(kafka).toHaveNoAnomalies();
});

test.for([
  ['every Produce request', (claim) => claim.toHaveReceived('Produce', { times: 9 })],
  ['every Metadata request', (claim) => claim.toHaveReceived('Metadata', { times: 0 })],
  ['every Produce request', (claim) => claim.toHaveReceived('*', { topic: 'orders' })],
  ['the whole history', (claim) => claim.toHaveNoAnomalies()],
])('a matcher that needs %s throws once it is gone, also under .not', async ([need, check]) => {
  const kafka = await cluster({ historyLimit: 20 });
  await send(kafka, 30);
  const message = `this check needs ${need}, but the limit of 20 has dropped`;
  await expect(check(expect(kafka))).rejects.toThrow(message);
  await expect(check(expect(kafka).not)).rejects.toThrow(message);
});

test('what needs nothing that was dropped still works', async () => {
  const kafka = await cluster({ historyLimit: 20 });
  const rule = kafka.onRequest('Produce', { times: Infinity }).delay(1);
  await send(kafka, 120);
  await expect(kafka).toHaveReceived('EndTxn', { times: 0 });
  await expect(kafka.topic('orders')).toHaveRecords(Array(120).fill({ value: 'a' }));
  expect([rule.hits, rule.requests.length]).toEqual([120, 100]);
});

test.for([0, -1, 1.5, '100', null, Number.NaN])('the limit %o is refused', async (historyLimit) => {
  await expect(startKafka({ historyLimit })).rejects.toThrow('"historyLimit": expected a whole number of events');
});
