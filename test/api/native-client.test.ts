import { readFile } from 'node:fs/promises';
import { describe, expect, test } from 'vitest';
import '../../matchers/runners/vitest.mjs';
import { confluentClient } from '../../specs/support/clients.js';
import { explore } from '../../src/index.js';
import { cluster, keysOf } from './support/cluster.js';

const TOPICS = { orders: {}, invoices: {} };
const PATIENT = { realTimeout: '60s' };
const ORDERS = [
  { key: 'a', value: '' },
  { key: 'b', value: '' },
];
/** librdkafka's default. */
const SESSION_MS = 45_000;
/** How long the client waits for a transaction to commit, which cannot be set. */
const NATIVE_TIMEOUT_MS = 5000;

/** Hands each order to `handle`, with a producer. It commits nothing by itself. */
const billing =
  (handle, producerSettings) =>
  async ({ brokers }) => {
    const [producer, consumer] = await Promise.all([
      confluentClient.producer(brokers, producerSettings),
      confluentClient.consumer(brokers, { groupId: 'billing', topics: ['orders'], autoCommit: false }),
    ]);
    await consumer.run({
      eachMessage: ({ topic, partition, message: { key, value, offset } }) =>
        handle({
          producer,
          invoice: { topic: 'invoices', messages: [{ key, value }] },
          commit: () => consumer.commitOffsets([{ topic, partition, offset: String(Number(offset) + 1) }]),
        }),
    });
  };

const atLeastOnce = billing(({ producer, invoice, commit }) => producer.send(invoice).then(commit));

describe("Confluent's client under run", () => {
  test.for([
    ['onRequest', ['a', 'b']],
    ['onResponse', ['a', 'a', 'b']],
  ])('crashes %s Produce, and its session is skipped', async ([when, keys]) => {
    const kafka = await cluster({ topics: TOPICS });
    await kafka.topic('orders').append(ORDERS);
    kafka[when]('Produce').crash();
    const app = kafka.run(atLeastOnce);
    expect(await app.exited(PATIENT)).toBeNull();
    const lead = () => kafka.clock.now() - performance.now();
    const leadAtCrash = lead();

    await app.restart();
    await expect(kafka.group('billing')).toHaveCommitted({ orders: { 0: 2 } }, PATIENT);
    expect(await keysOf(kafka.topic('invoices'))).toEqual(keys);
    expect(lead()).toBeGreaterThan(leadAtCrash + SESSION_MS / 10);
    expect(kafka.history().filter(({ api }) => api === 'LeaveGroup')).toEqual([]);
  });

  test('is explored', async () => {
    const scenario = async (kafka) => {
      await kafka.topic('orders').append(ORDERS[0]);
      kafka.run(atLeastOnce, { name: 'billing' });
      await expect(kafka.group('billing')).toHaveCommitted({ orders: { 0: 1 } }, PATIENT);
      await expect(kafka.topic('orders')).toBeDeliveredExactlyOnce(kafka.topic('invoices'), PATIENT);
    };
    await expect(explore(scenario, { topics: TOPICS })).rejects.toThrow(
      'billing crashed after Produce to invoices, before OffsetCommit',
    );
  });
});

describe("Confluent's client, once crashed,", () => {
  const TIMING_OUT = { native: { 'message.timeout.ms': NATIVE_TIMEOUT_MS } };
  const send = ({ producer, invoice }) => producer.send(invoice);

  async function transact({ producer, invoice }) {
    const transaction = await producer.transaction();
    await transaction.send(invoice);
    await transaction.commit();
  }

  /** Outlasts the native timeouts that began earlier, by waiting for the same one in a client that is alive. */
  async function outlastTimeouts(kafka) {
    const producer = await confluentClient.producer(kafka.brokers, TIMING_OUT);
    kafka.onRequest('Produce', { times: Infinity }).disconnect();
    await expect(producer.send({ topic: 'invoices', messages: [{ value: '' }] })).rejects.toThrow(/timed out/i);
    await producer.disconnect();
  }

  test('runs no finally and no handler when its pending calls time out, and sends nothing more', async () => {
    const kafka = await cluster({ topics: TOPICS });
    await kafka.topic('orders').append(ORDERS);
    const seen = [];
    for (const [api, write, settings] of [
      ['Produce', send, TIMING_OUT],
      ['EndTxn', transact, { transactionalId: 'billing' }],
    ]) {
      kafka.onRequest(api).crash();
      const handle = (context) => {
        seen.push(`handler before ${api}`);
        return write(context).finally(() => seen.push(`finally after ${api}`));
      };
      await kafka.run(billing(handle, settings)).exited(PATIENT);
    }
    const requests = () => kafka.history().filter(({ type, process }) => type === 'request' && process).length;
    const requestsAtCrash = requests();

    await outlastTimeouts(kafka);
    expect(seen).toEqual(['handler before Produce', 'handler before EndTxn']);
    expect(requestsAtCrash).toBeGreaterThan(0);
    expect(requests()).toBe(requestsAtCrash);
  });

  test('leaves the thread pool free, after more crashes than the pool has threads', async () => {
    const kafka = await cluster({ topics: TOPICS });
    await kafka.topic('orders').append(ORDERS);
    const rule = kafka.onRequest('Produce', { times: 6 }).crash();
    const app = kafka.run(atLeastOnce);
    while (rule.hits < 6) {
      await app.exited(PATIENT);
      await app.restart();
    }
    // Reading a file and consuming both need the pool, and a dead client's send stays pending for five minutes.
    expect(await readFile(__filename, 'utf8')).toContain('thread pool');
    await expect(kafka.topic('invoices')).toHaveRecords([{ key: 'a' }, { key: 'b' }], PATIENT);
  });
});
