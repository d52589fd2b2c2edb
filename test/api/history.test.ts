import { startKafka } from 'kafka-double';
import { kafkaTest } from 'kafka-double/vitest';
import { Kafka, logLevel } from 'kafkajs';
import { expect } from 'vitest';
import { billing, ORDERS } from '../../specs/support/history.js';

const options = { now: 1_700_000_000_000, topics: { orders: {}, invoices: {} } };
const test = kafkaTest(options);

async function crashAndDrain(kafka) {
  await kafka.topic('orders').append(ORDERS.slice(0, 2));
  const rule = kafka.onResponse('Produce', { skip: 1 }).crash();
  const app = kafka.run(billing(), { name: 'billing' });
  await rule.reached();
  await app.restart();
  await expect(kafka.group('billing')).toHaveCommitted({ orders: { 0: 2 } });
}

test('the timeline tells of a crash and the duplicate that follows', async ({ kafka }) => {
  await crashAndDrain(kafka);
  const story = [
    'test append orders[0] key=a, key=b -> offsets 0-1',
    'billing Fetch orders[0] -> offsets 0-1 key=a, key=b',
    'billing Produce invoices[0] key=b -> offset 1, but the client never heard',
    'billing !! crashed',
    'cluster ~~ group billing CompletingRebalance: dropped kafkajs-',
    'cluster ~~ group billing Stable at generation 2',
    'billing Produce invoices[0] key=b -> offset 3',
    'billing OffsetCommit billing orders[0]=2 -> ok',
    'idle: billing',
  ];
  let rest = kafka.timeline().replaceAll(/ +/g, ' ');
  for (const line of story) {
    expect(rest).toContain(line);
    rest = rest.slice(rest.indexOf(line));
  }
  expect(kafka.timeline()).not.toMatch(/__consumer_offsets|\?\?/);
});

test('one seed gives one history and one timeline, and both are plain data', async () => {
  const runs = [];
  while (runs.length < 2) {
    await using kafka = await startKafka(options);
    await crashAndDrain(kafka);
    const json = JSON.stringify(kafka.history());
    expect(JSON.parse(json)).toStrictEqual(kafka.history());
    runs.push([json, kafka.timeline(), kafka.timeline('html')]);
  }
  expect(runs[1]).toEqual(runs[0]);
});

test('a consumer that is stuck in its handler shows in the timeline', async ({ kafka }) => {
  await kafka.topic('orders').append(ORDERS);
  kafka.run(billing({ beforeEach: () => new Promise(() => {}) }), { name: 'billing' });
  await kafka.clock.advance('1m');
  expect(kafka.timeline()).toMatch(
    /billing +\?\? member \S+ was dropped from group billing, .*while its process still ran/,
  );
});

test('a consumer that gives up after an error shows in the timeline', async ({ kafka }) => {
  kafka.onRequest('OffsetCommit').fail('GROUP_AUTHORIZATION_FAILED');
  await kafka.topic('orders').append(ORDERS);
  kafka.run(billing(), { name: 'billing' });
  await kafka.clock.advance('1m');
  expect(kafka.timeline()).toMatch(/billing +\?\? member \S+ left group billing and never came back/);
});

test('clients that are left connected are listed by their ids', async () => {
  const kafka = await startKafka(options);
  const producer = new Kafka({ clientId: 'forgetful', brokers: kafka.brokers, logLevel: logLevel.NOTHING }).producer();
  await producer.connect();
  await kafka.stop();
  await producer.disconnect();
  expect(kafka.history()).toContainEqual(
    expect.objectContaining({ type: 'connection', change: 'cut', clientId: 'forgetful' }),
  );
  expect(kafka.timeline()).toContain('Still connected when the cluster stopped: forgetful (1 connection)');
});
