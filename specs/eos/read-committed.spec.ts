import { describe, expect } from 'vitest';
import { test } from '../support/test.js';
import {
  fetch,
  fetched,
  fetchRequest,
  listOffset,
  protocols,
  RawProducer,
  READ_COMMITTED,
  READ_UNCOMMITTED,
} from '../support/transactions.js';

const LATEST = -1;
const MAX_TIMESTAMP = -3;

describe.for(protocols)('read_committed, $protocol', (protocol) => {
  test('stops at the oldest open transaction, whoever wrote what follows', async ({ kafka, raw, name }) => {
    const topic = await kafka.createTopic(name('orders'));
    const older = await RawProducer.start(raw, name('older'), { protocol });
    const newer = await RawProducer.start(raw, name('newer'), { protocol });
    await topic.append({ value: 'before' });
    await older.send(topic.name, 'a');
    await newer.send(topic.name, 'b');
    await newer.commit();
    await topic.append({ value: 'after' });

    const offsets = { lastStableOffset: 1, highWatermark: 5 };
    expect(await fetch(raw, topic.name)).toMatchObject({ ...offsets, log: ['before'], abortedTransactions: [] });
    expect(await fetch(raw, topic.name, { offset: 3 })).toMatchObject({ ...offsets, error: 'NONE', log: [] });
    expect(await fetch(raw, topic.name, { isolationLevel: READ_UNCOMMITTED })).toMatchObject({
      ...offsets,
      log: ['before', 'a', 'b', 'COMMIT', 'after'],
      abortedTransactions: null,
    });
    await older.commit();
    expect(await fetch(raw, topic.name, { offset: 4 })).toMatchObject({
      lastStableOffset: 6,
      log: ['after', 'COMMIT'],
    });
  });

  test('serves aborted records with a list of them, which includes those begun before the offset', async ({
    kafka,
    raw,
    name,
  }) => {
    const topic = await kafka.createTopic(name('orders'));
    const one = await RawProducer.start(raw, name('one'), { protocol });
    const two = await RawProducer.start(raw, name('two'), { protocol });
    await one.send(topic.name, 'a');
    await two.send(topic.name, 'b');
    await two.abort();
    await one.send(topic.name, 'c');
    await one.abort();
    await one.send(topic.name, 'd');
    await one.commit();

    const [ofOne, ofTwo] = [
      { producerId: one.producerId, firstOffset: 0 },
      { producerId: two.producerId, firstOffset: 1 },
    ];
    expect(await fetch(raw, topic.name)).toMatchObject({
      log: ['a', 'b', 'ABORT', 'c', 'ABORT', 'd', 'COMMIT'],
      abortedTransactions: [ofTwo, ofOne],
    });
    expect((await fetch(raw, topic.name, { offset: 3 })).abortedTransactions).toEqual([ofOne]);
    expect((await fetch(raw, topic.name, { offset: 5 })).abortedTransactions).toEqual([]);
  });

  test('keeps a long poll waiting until the transaction ends, as only stable bytes count', async ({
    kafka,
    raw,
    name,
  }) => {
    const topic = await kafka.createTopic(name('orders'));
    const producer = await RawProducer.start(raw, name('tx'), { protocol });
    await producer.send(topic.name, 'a');
    const leader = await raw.leaderOf(topic.name);
    const poll = leader.send('Fetch', fetchRequest(topic.name, { minBytes: 1, maxWaitMs: 120_000 }), 12);
    await producer.send(topic.name, 'b');
    expect(poll.answered).toBe(false);
    await producer.commit();
    expect(fetched(await poll.answer()).log).toEqual(['a', 'b', 'COMMIT']);
  });

  test('finds no offset at or past the last stable one', async ({ kafka, raw, name }) => {
    const topic = await kafka.createTopic(name('orders'));
    const producer = await RawProducer.start(raw, name('tx'), { protocol });
    const [earlier, later] = [kafka.clock.now() - 2000, kafka.clock.now() - 1000];
    await topic.append({ value: 'before', timestamp: earlier });
    await producer.send(topic.name, 'a', { timestamp: later });
    const lookUp = async (isolationLevel) => {
      const offsets = [];
      for (const time of [LATEST, earlier, later, MAX_TIMESTAMP])
        offsets.push(await listOffset(raw, topic.name, time, isolationLevel));
      return offsets;
    };
    expect(await lookUp(READ_COMMITTED)).toEqual([1, 0, -1, -1]);
    expect(await lookUp(READ_UNCOMMITTED)).toEqual([2, 0, 1, 1]);
  });
});
