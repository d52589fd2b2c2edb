import { describe, expect } from 'vitest';
import { test } from '../support/test.js';
import { fetch, lasting, protocols, RawProducer, V2 } from '../support/transactions.js';

const COMMIT = true;
const ABORT = false;

describe.for(protocols)('EndTxn, $protocol', (protocol) => {
  test('writes a marker to every partition of the transaction', async ({ kafka, raw, name }) => {
    const topic = await kafka.createTopic(name('orders'), { partitions: 3 });
    const producer = await RawProducer.start(raw, name('tx'), { protocol });
    await producer.send(topic.name, 'a', { partition: 0 });
    await producer.send(topic.name, 'b', { partition: 1 });
    await producer.commit();
    await producer.send(topic.name, 'c', { partition: 1 });
    await producer.abort();

    const logs = [];
    for (const partition of [0, 1, 2]) logs.push((await fetch(raw, topic.name, { partition })).log);
    expect(logs).toEqual([['a', 'COMMIT'], ['b', 'COMMIT', 'c', 'ABORT'], []]);
    expect(await producer.describe()).toMatchObject({ producerEpoch: 2 * protocol.epochsPerTransaction, topics: [] });
  });

  test('makes a marker of one control record, with a key of 4 bytes and a value of 6', async ({ kafka, raw, name }) => {
    const topic = await kafka.createTopic(name('orders'));
    const producer = await RawProducer.start(raw, name('tx'), { protocol });
    await producer.send(topic.name, 'a');
    await producer.commit();

    const marker = (await fetch(raw, topic.name)).batches[1];
    const { isControl, isTransactional, producerId, producerEpoch, baseSequence, recordCount } = marker;
    expect({ isControl, isTransactional, producerId, producerEpoch, baseSequence, recordCount }).toEqual({
      isControl: true,
      isTransactional: true,
      producerId: producer.producerId,
      producerEpoch: protocol.epochsPerTransaction,
      baseSequence: -1,
      recordCount: 1,
    });
    const [{ key, value }] = marker.records();
    expect(key.toString('hex')).toBe('00000001');
    expect(value).toHaveLength(6);
  });

  test.for([COMMIT, ABORT])(
    'may be retried only with the same choice (commit: %s)',
    async (choice, { kafka, raw, name }) => {
      const topic = await kafka.createTopic(name('orders'));
      const producer = await RawProducer.start(raw, name('tx'), { protocol });
      await producer.send(topic.name, 'a');
      const sent = producer.identity;
      await (choice === COMMIT ? producer.commit() : producer.abort());

      expect((await producer.tryEnd(!choice, sent)).error).toBe('INVALID_TXN_STATE');
      expect(await producer.tryEnd(choice, sent)).toMatchObject({
        error: 'NONE',
        ...(protocol === V2 && producer.identity),
      });
      expect((await fetch(raw, topic.name)).highWatermark).toBe(2);
    },
  );

  test('refuses to commit nothing', async ({ raw, name }) => {
    const producer = await RawProducer.start(raw, name('tx'), { protocol });
    expect(await producer.tryEnd(COMMIT)).toMatchObject({
      error: 'INVALID_TXN_STATE',
      producerId: -1,
      producerEpoch: -1,
    });
  });

  test('completes although a topic of the transaction was deleted', async ({ kafka, raw, name }) => {
    const [kept, deleted] = [await kafka.createTopic(name('kept')), await kafka.createTopic(name('deleted'))];
    const producer = await RawProducer.start(raw, name('tx'), { protocol });
    await producer.send(kept.name, 'a');
    await producer.send(deleted.name, 'b');
    await deleted.delete();
    await producer.commit();
    expect((await fetch(raw, kept.name)).log).toEqual(['a', 'COMMIT']);
  });
});

describe.concurrent('an abort of nothing', () => {
  test('is refused under version 1', async ({ raw, name }) => {
    const producer = await RawProducer.start(raw, name('tx'));
    expect((await producer.tryEnd(ABORT)).error).toBe('INVALID_TXN_STATE');
  });

  test('moves the epoch under version 2, each time', async ({ raw, name }) => {
    const producer = await RawProducer.start(raw, name('tx'), { protocol: V2 });
    await producer.abort();
    await producer.abort();
    expect(producer.producerEpoch).toBe(2);
    expect((await producer.tryEnd(COMMIT)).error).toBe('INVALID_TXN_STATE');
    expect((await producer.tryEnd(ABORT, { producerEpoch: 0 })).error).toBe('PRODUCER_FENCED');
  });

  test('may follow a commit under version 2, which a commit of nothing may not', async ({ kafka, raw, name }) => {
    const topic = await kafka.createTopic(name('orders'));
    const producer = await RawProducer.start(raw, name('tx'), { protocol: V2 });
    await producer.send(topic.name, 'a');
    await producer.commit();
    expect((await producer.tryEnd(COMMIT)).error).toBe('INVALID_TXN_STATE');
    expect(await producer.tryEnd(ABORT)).toMatchObject({ error: 'NONE', producerEpoch: 2 });
    await producer.reaches('CompleteAbort');
    expect((await fetch(raw, topic.name)).log).toEqual(['a', 'COMMIT']);
  });
});

describe.concurrent('a copy of an EndTxn that arrives during the next transaction', () => {
  async function arriveLate(protocol, { kafka, raw, name }) {
    const topic = await kafka.createTopic(name('orders'));
    const producer = await RawProducer.start(raw, name('tx'), { protocol });
    await producer.send(topic.name, 'a');
    const sent = producer.identity;
    await producer.abort();
    await producer.send(topic.name, 'b');
    const { error } = await producer.tryEnd(ABORT, sent);
    await lasting(raw, () => producer.tryEnd(COMMIT));
    return {
      error,
      log: await raw.retry(async () => {
        const { log } = await fetch(raw, topic.name);
        return log.length === 4 && log;
      }),
    };
  }

  test('ends that one too under version 1', async ({ kafka, raw, name }) => {
    expect(await arriveLate(protocols[0], { kafka, raw, name })).toEqual({
      error: 'NONE',
      log: ['a', 'ABORT', 'b', 'ABORT'],
    });
  });

  test('is fenced under version 2', async ({ kafka, raw, name }) => {
    expect(await arriveLate(V2, { kafka, raw, name })).toEqual({
      error: 'PRODUCER_FENCED',
      log: ['a', 'ABORT', 'b', 'COMMIT'],
    });
  });
});
