import { pbkdf2 } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { inspect, promisify } from 'node:util';
import sinon from 'sinon';
import { describe, expect, onTestFinished, test } from 'vitest';
import { RawClient } from '../../specs/support/raw-client.js';
import { WaitTimeoutError } from '../../src/index.js';
import { cluster, copier, kafkajs, keysOf, never, sleep } from './support/cluster.js';

const START = Date.UTC(2030, 0, 1);
const TOPICS = { orders: {}, invoices: {} };

async function outsideConsumer(kafka, options = {}) {
  const consumer = kafkajs(kafka.brokers, { retry: { initialRetryTime: 5 } }).consumer({
    groupId: 'outside',
    ...options,
  });
  onTestFinished(() => consumer.disconnect());
  await consumer.subscribe({ topics: ['orders'], fromBeginning: true });
  await consumer.run({ eachMessage: async () => {} });
  return consumer;
}

async function openTransaction(kafka) {
  const producer = kafkajs(kafka.brokers, { retry: { initialRetryTime: 5 } }).producer({ transactionalId: 'outside' });
  onTestFinished(() => producer.disconnect());
  await producer.connect();
  const transaction = await producer.transaction();
  await transaction.send({ topic: 'orders', messages: [{ key: 'a', value: '' }] });
  return transaction;
}

describe('a manual clock', () => {
  test('stands still through reads, writes and real time', async () => {
    const kafka = await cluster({ now: new Date(START), topics: TOPICS });
    await kafka.topic('orders').append({ value: 'a' });
    await kafka.topic('orders').partition(0).describe();
    await readFile(__filename);
    expect((await kafka.topic('orders').records())[0].timestamp).toBe(START);
    expect(kafka.clock.now()).toBe(START);
  });

  test('advances by exactly so much, and lets processes run between timers', async () => {
    const kafka = await cluster({ now: START });
    const times = [];
    kafka.run(async () => {
      for (;;) {
        await sleep(3_600_000);
        times.push(Date.now() - START);
      }
    });
    await kafka.clock.advance('2.5h');
    expect([times, kafka.clock.now() - START]).toEqual([[3_600_000, 7_200_000], 9_000_000]);
  });

  test('moves by a millisecond for each round trip, even while nobody waits', async () => {
    const kafka = await cluster({ now: START, topics: TOPICS });
    const elapsed = await new Promise((resolve) =>
      kafka.run(async ({ brokers }) => {
        const producer = kafkajs(brokers).producer();
        const send = () => producer.send({ topic: 'orders', messages: [{ value: '' }] });
        await producer.connect().then(send);
        const before = Date.now();
        for (let count = 0; count < 5; count++) await send();
        resolve(Date.now() - before);
      }),
    );
    expect(elapsed).toBe(5);
  });

  test.for([-1, '5', '5 minutes', Number.NaN])('refuses to advance by %j', async (by) => {
    await expect((await cluster()).clock.advance(by)).rejects.toThrow(/"by".*such as '30s'/);
  });
});

describe('a wait', () => {
  test('stops the clock where its condition came true', async () => {
    const kafka = await cluster({ now: START });
    let ticks = 0;
    kafka.run(() => void setInterval(() => ticks++, 1000));
    expect(await kafka.until(() => ticks >= 90 && 'done')).toBe('done');
    expect(kafka.clock.now() - START).toBe(90_000);
  });

  test('shares the clock with others, and each ends at its own moment', async () => {
    const kafka = await cluster({ now: START });
    const sleeper = (ms) => kafka.run(() => sleep(ms)).result();
    const elapsed = () => kafka.clock.now() - START;
    const waits = [sleeper(5000), sleeper(2000), kafka.clock.advance(3000)];
    expect(await Promise.all(waits.map((wait) => wait.then(elapsed)))).toEqual([5000, 2000, 3000]);
  });

  test('gives up at its timeout, with what the check said and what everyone was doing', async () => {
    const kafka = await cluster({ now: START, topics: TOPICS });
    kafka.run(copier(), { name: 'billing' });
    const error = await kafka.waitFor(() => expect(1).toBe(2), { timeout: '20s' }).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(WaitTimeoutError);
    expect(error.message).toMatch(/after 20s of cluster time[\s\S]*expected 1 to be 2[\s\S]*billing is waiting.*Fetch/);
    expect(error.stack).toContain('time.test.ts');
    expect(kafka.clock.now() - START).toBe(20_000);
  });

  test('gives up in real time where nothing is due', async () => {
    const kafka = await cluster();
    await expect(kafka.wait(never(), { realTimeout: 20 })).rejects.toThrow('20ms of real time with no progress');
  });

  test('outlasts real work of the test, however fast the clock skips', async () => {
    const kafka = await cluster({ now: START });
    kafka.run(() => void setInterval(() => {}, 60_000));
    const isSkipped = () => kafka.clock.now() - START >= 600_000;
    const realWork = (async () => {
      while (!isSkipped()) await readFile(__filename);
      return (await readFile(__filename)).length > 0;
    })();
    expect(await kafka.wait(realWork)).toBe(true);
  });

  test("does not count a process's real work against a timeout in cluster time", async () => {
    const kafka = await cluster();
    const app = kafka.run(() => promisify(pbkdf2)('secret', 'salt', 200_000, 32, 'sha256').then(() => 'done'));
    expect(await app.result({ timeout: 1, realTimeout: '60s' })).toBe('done');
  });

  test('names the app that threw meanwhile', async () => {
    const kafka = await cluster();
    kafka.run(function startBilling() {
      throw new Error('no database');
    });
    await expect(kafka.until(() => false, { timeout: '1s' })).rejects.toThrow(/no database\s+at .*startBilling/);
  });

  test.for([0, '', null, undefined, Number.NaN, false])('does not take %j from until() for success', async (value) => {
    const kafka = await cluster();
    kafka.run(() => void setInterval(() => {}, 1000));
    await expect(kafka.until(async () => value, { timeout: '5s' })).rejects.toThrow(
      `It last returned ${inspect(value)}`,
    );
    expect(await kafka.waitFor(() => value)).toBe(value);
  });

  test('lists no client that has gone', async () => {
    const kafka = await cluster({ topics: TOPICS });
    const connection = await new RawClient(kafka).connect();
    const hold = kafka.onRequest('Metadata', { times: 2 }).delay('1s');
    for (const _ of [1, 2]) connection.call('Metadata', {}).catch(() => {});
    await hold.reached();
    connection.close();
    await kafka.until(() => kafka.history().some(({ change }) => change === 'closed'));
    await kafka.until(() => hold.hits === 2);
    await expect(kafka.wait(never(), { timeout: 1 })).rejects.toThrow('Now:\n  app exited\n\n');
  });

  test('refuses the wrong kind of argument', async () => {
    const kafka = await cluster();
    await expect(kafka.wait(() => {})).rejects.toThrow('use until()');
    await expect(kafka.until(Promise.resolve())).rejects.toThrow('use wait()');
    await expect(kafka.until(() => true, { timeOut: 1 })).rejects.toThrow('Use any of timeout');
  });
});

describe('settle', () => {
  const writer =
    (gapsMs) =>
    async ({ brokers }) => {
      const producer = kafkajs(brokers).producer();
      await producer.connect();
      for (const gapMs of gapsMs) {
        await sleep(gapMs);
        await producer.send({ topic: 'orders', messages: [{ key: String(gapMs), value: '' }] });
      }
    };

  test('ends at the first gap of `quiet`', async () => {
    const kafka = await cluster({ topics: TOPICS });
    kafka.run(writer([50_000, 59_000, 61_000]));
    await kafka.settle();
    expect(await keysOf(kafka.topic('orders'))).toEqual(['50000', '59000']);
  });

  test('gives up on an app that never rests', async () => {
    const kafka = await cluster({ topics: TOPICS });
    kafka.run(writer(Array(100).fill(1000)));
    await expect(kafka.settle({ quiet: '2s', timeout: '10s' })).rejects.toThrow('waiting for the cluster to settle');
  });
});

describe('a client outside any process', () => {
  test('loses no session to advance', async () => {
    const kafka = await cluster({ topics: TOPICS });
    await outsideConsumer(kafka);
    const before = await kafka.group('outside').describe();
    await kafka.clock.advance('1h');
    expect(await kafka.group('outside').describe()).toEqual(before);
    expect(before.members).toHaveLength(1);
  });

  test('loses no transaction to a wait', async () => {
    const kafka = await cluster({ topics: TOPICS });
    const transaction = await openTransaction(kafka);
    await kafka.run(() => sleep(300_000)).result();
    await transaction.commit();
    expect(await keysOf(kafka.topic('orders'))).toEqual(['a']);
  });

  test('loses its transaction to advance', async () => {
    const kafka = await cluster({ topics: TOPICS });
    const transaction = await openTransaction(kafka);
    await kafka.clock.advance('2m');
    await expect(transaction.commit()).rejects.toThrow(/epoch/);
  });

  test('gets its idle polls back while the clock stands still', async () => {
    const kafka = await cluster({ topics: TOPICS, now: START });
    const consumer = await outsideConsumer(kafka, { maxWaitTimeInMs: 3_600_000 });
    await new Promise((resolve) => consumer.on(consumer.events.FETCH, resolve));
    expect(kafka.clock.now()).toBe(START);
  });

  test('is waited for in a rebalance with a simulated member', async () => {
    const kafka = await cluster({ topics: { orders: { partitions: 2 }, invoices: {} } });
    await outsideConsumer(kafka, { groupId: 'billing', heartbeatInterval: 200 });
    const [outsider] = (await kafka.group('billing').describe()).members;
    kafka.run(copier());
    await kafka.group('billing').ready({ members: 2 });
    expect((await kafka.group('billing').describe()).members.map(({ id }) => id)).toContain(outsider.id);
  });
});

describe('other clocks', () => {
  test('a real one moves by itself, and fires the timers of processes', async () => {
    const kafka = await cluster({ clock: 'real', now: START });
    const wokeAt = await new Promise((resolve) => kafka.run(() => sleep(20).then(() => resolve(Date.now()))));
    expect(wokeAt).toBeGreaterThanOrEqual(START + 20);
    await kafka.clock.advance(20);
    expect(kafka.clock.now()).toBeGreaterThanOrEqual(wokeAt + 20);
  });

  test("sinon's drives the broker, and waits drive it", async () => {
    const clock = sinon.useFakeTimers({ now: START });
    onTestFinished(() => void clock.restore());
    const kafka = await cluster({ clock, topics: TOPICS });
    const app = kafka.run(copier());
    await kafka.group('billing').ready();
    expect(Date.now()).toBe(kafka.clock.now());
    expect(Date.now()).toBeGreaterThan(START);

    await app.crash();
    clock.tick(29_000);
    expect((await kafka.group('billing').describe()).members).toHaveLength(1);
    clock.tick(1000);
    expect((await kafka.group('billing').describe()).members).toHaveLength(0);
  });
});
