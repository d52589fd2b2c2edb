import { describe, expect, onTestFinished, test } from 'vitest';
import { confluentClient, kafkajsClient } from '../../specs/support/clients.js';
import { Errors, RawClient } from '../../specs/support/raw-client.js';
import {
  committedOffset,
  fetch,
  protocols,
  RawProducer,
  statePartitionOf,
  V1,
  V2,
} from '../../specs/support/transactions.js';
import { startKafka } from '../../src/index.js';

const START = Date.now();

async function start(options = {}) {
  const kafka = await startKafka({ brokers: 3, now: START, topics: { orders: { partitions: 2 } }, ...options });
  onTestFinished(() => kafka.stop());
  return { kafka, raw: new RawClient(kafka) };
}

/** A transaction with one record in each partition of `orders`. */
async function openTransaction(raw, options = {}) {
  const producer = await RawProducer.start(raw, 'tx', options);
  for (const partition of [0, 1]) await producer.send('orders', 'a', { partition });
  return producer;
}

const stateLog = (kafka) => kafka.topic('__transaction_state').partition(statePartitionOf('tx').partition);
const visible = async (kafka) =>
  (await kafka.topic('orders').records()).map(({ partition, value }) => `${value}@${partition}`);
const changes = (kafka) => kafka.history().filter(({ type }) => type === 'transaction');

describe.for(protocols)('held markers, $protocol', (protocol) => {
  test('do not hold up EndTxn, but all that the producer does next', async () => {
    const { kafka, raw } = await start();
    const producer = await openTransaction(raw, { protocol });
    const markers = kafka.onStep('txn-markers', { times: 2 }).hold();
    await producer.decide(true);

    expect((await producer.describe()).transactionState).toBe('PrepareCommit');
    expect(await visible(kafka)).toEqual([]);
    expect((await producer.tryAdd({ orders: [0] })).error).toBe('CONCURRENT_TRANSACTIONS');
    expect((await producer.tryInit()).error).toBe('CONCURRENT_TRANSACTIONS');

    await markers.release();
    expect(await visible(kafka)).toEqual(['a@0', 'a@1']);
    expect((await producer.tryAdd({ orders: [0] })).error).toBe('NONE');
  });

  test('show a commit in one partition before the other, and keep its offsets unstable', async () => {
    const { kafka, raw } = await start();
    const producer = await openTransaction(raw, { protocol });
    await producer.sendOffset('group', 'orders', 5);
    const record = kafka.onStep('txn-markers', { topic: 'orders', partition: 1 }).hold();
    const offsets = kafka.onStep('txn-markers', { topic: '__consumer_offsets' }).hold();
    await producer.decide(true);
    const stableOffset = () => committedOffset(raw, 'group', 'orders', { requireStable: true });

    expect(await visible(kafka)).toEqual(['a@0']);
    await record.release();
    expect(await visible(kafka)).toEqual(['a@0', 'a@1']);
    expect((await stableOffset()).error).toBe('UNSTABLE_OFFSET_COMMIT');
    await offsets.release();
    expect(await stableOffset()).toEqual({ error: 'NONE', offset: 5 });
  });

  test('outlast the timeout without undoing the commit', async () => {
    const { kafka, raw } = await start();
    const producer = await openTransaction(raw, { protocol });
    kafka.onStep('txn-markers', { times: 2 }).delay('1h');
    await producer.decide(true);
    await kafka.clock.advance('59m');
    expect(await visible(kafka)).toEqual([]);
    await kafka.clock.advance('1m');
    expect(await visible(kafka)).toEqual(['a@0', 'a@1']);
  });

  test('are written by the next coordinator when the first crashes between two of them', async () => {
    const { kafka, raw } = await start();
    const producer = await openTransaction(raw, { protocol });
    const crash = kafka.onStep('txn-markers', { partition: 1 }).crash(kafka.broker(producer.coordinator.brokerId));
    await producer.tryEnd(true).catch(() => {});
    await crash.reached();
    await kafka.clock.advance('10s');
    expect(await visible(kafka)).toEqual(['a@0', 'a@1']);
    expect(changes(kafka).at(-1).state).toBe('CompleteCommit');
  });

  test('of a coordinator that has been replaced do not touch the next transaction', async () => {
    const { kafka, raw } = await start();
    const producer = await openTransaction(raw, { protocol });
    const stale = kafka.onStep('txn-markers', { partition: 0 }).hold();
    await producer.decide(true);
    await stateLog(kafka).moveLeader();
    await producer.findCoordinator();
    await producer.send('orders', 'b');
    await stale.release();
    expect(await fetch(raw, 'orders')).toMatchObject({ log: ['a', 'COMMIT'], highWatermark: 3 });
  });
});

test('a coordinator whose load is held turns everyone away, and then carries on with the transaction', async () => {
  const { kafka, raw } = await start();
  const producer = await openTransaction(raw);
  const load = kafka.onStep('coordinator-load', statePartitionOf('tx')).hold();
  await stateLog(kafka).moveLeader();
  producer.coordinator = await raw.connect((await stateLog(kafka).describe()).leader);

  const answers = [
    await producer.tryInit(),
    await producer.tryAdd({ orders: [0] }),
    await producer.tryEnd(true),
    await producer.describe(),
  ];
  expect(answers.map(({ error }) => error)).toEqual(Array(4).fill('COORDINATOR_LOAD_IN_PROGRESS'));
  expect(await producer.coordinator.call('ListTransactions', {})).toMatchObject({
    errorCode: Errors.COORDINATOR_LOAD_IN_PROGRESS,
    transactionStates: [],
  });

  await load.release();
  await producer.commit();
  expect(await visible(kafka)).toEqual(['a@0', 'a@1']);
});

describe('a state log without enough replicas', () => {
  const config = { 'transaction.state.log.min.isr': 3 };
  const bystander = (kafka, producer) => kafka.broker((producer.coordinator.brokerId % 3) + 1);

  test('refuses to commit, and the transaction stays open', async () => {
    const { kafka, raw } = await start({ config });
    const producer = await openTransaction(raw);
    await bystander(kafka, producer).stop();
    expect((await producer.tryEnd(true)).error).toBe('COORDINATOR_NOT_AVAILABLE');
    expect((await producer.describe()).transactionState).toBe('Ongoing');
    await bystander(kafka, producer).restart();
    await producer.commit();
  });

  test('delays the completion of what is prepared', async () => {
    const { kafka, raw } = await start({ config });
    const producer = await openTransaction(raw);
    const marker = kafka.onStep('txn-markers').hold();
    await producer.decide(true);
    await bystander(kafka, producer).stop();
    await marker.release();
    await kafka.clock.advance('5m');
    expect(await producer.describe()).toMatchObject({ transactionState: 'PrepareCommit', topics: [] });
    await bystander(kafka, producer).restart();
    await producer.reaches('CompleteCommit');
  });

  test.for([1, 2])('moves the epoch once, however often a timeout fails (transaction.version %i)', async (level) => {
    const { kafka, raw } = await start({ config, features: { 'transaction.version': level } });
    const producer = await openTransaction(raw);
    await bystander(kafka, producer).stop();
    await kafka.clock.advance('5m');
    await bystander(kafka, producer).restart();
    expect(await producer.reaches('CompleteAbort')).toMatchObject({ producerEpoch: 1 });
  });
});

describe('time', () => {
  test('a timeout is noticed by the first of the checks every 10 s that comes after it', async () => {
    const { kafka, raw } = await start();
    await openTransaction(raw, { timeoutMs: 25_000 });
    await kafka.clock.advance('1m');
    expect(changes(kafka).slice(-2)).toMatchObject([
      { state: 'PrepareAbort', time: START + 30_000, reason: 'it was open for more than 25000 ms' },
      { state: 'CompleteAbort', time: START + 30_000 },
    ]);
  });

  test('an idle transactional id expires at the first hourly check after a week', async () => {
    const { kafka, raw } = await start();
    await (await openTransaction(raw)).commit();
    await kafka.clock.advance('8d');
    expect(changes(kafka).at(-1)).toMatchObject({ state: 'Dead', time: START + (7 * 24 + 1) * 3_600_000 });
  });

  test('a wait does not time out the transaction of a client that lives in real time', async () => {
    const { kafka } = await start();
    const producer = await kafkajsClient.producer(kafka.brokers, { transactionalId: 'tx', idempotent: true });
    const transaction = await producer.transaction();
    await transaction.send({ topic: 'orders', messages: [{ value: 'a', partition: 0 }] });
    await kafka.run(() => new Promise((resolve) => setTimeout(resolve, 300_000))).result();
    await transaction.commit();
    await producer.disconnect();
    expect(await visible(kafka)).toEqual(['a@0']);
  });
});

// KAFKA-17754
describe('an EndTxn that is delayed until the next transaction', () => {
  test("tears that of Confluent's client, which speaks version 1", async () => {
    const { kafka } = await start();
    const delayed = kafka.onRequest('EndTxn').hold();
    const halfway = kafka.onRequest('AddPartitionsToTxn', { partition: 1 }).hold();
    const app = kafka.run(async ({ brokers }) => {
      const producer = await confluentClient.producer(brokers, {
        transactionalId: 'tx',
        native: { 'socket.timeout.ms': 1000 },
      });
      const first = await producer.transaction();
      await first.send({ topic: 'orders', messages: [{ value: 'first', partition: 0 }] });
      await first.abort();
      const second = await producer.transaction();
      for (const partition of [0, 1])
        await second.send({ topic: 'orders', messages: [{ value: 'second', partition }] });
      await second.commit();
      await producer.disconnect();
    });
    await halfway.reached();
    await delayed.release();
    await halfway.release();
    await app.result();
    expect(await visible(kafka)).toEqual(['second@1']);
  });

  test.for([
    { protocol: V1, outcome: 'tears it', expected: ['second@1'] },
    { protocol: V2, outcome: 'is fenced', expected: ['second@0', 'second@1'] },
  ])('$outcome under $protocol.protocol', async ({ protocol, expected }) => {
    const { kafka, raw } = await start();
    const producer = await RawProducer.start(raw, 'tx', { protocol });
    await producer.send('orders', 'first');
    const delayed = kafka.onRequest('EndTxn').hold();
    producer.coordinator.send('EndTxn', { transactionalId: 'tx', ...producer.identity }, protocol.EndTxn);
    await delayed.reached();
    await producer.findCoordinator();
    await producer.abort();

    await producer.send('orders', 'second', { partition: 0 });
    await delayed.release();
    await producer.send('orders', 'second', { partition: 1 });
    await producer.commit();
    expect(await visible(kafka)).toEqual(expected);
  });
});
