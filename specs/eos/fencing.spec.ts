import { describe, expect } from 'vitest';
import { test } from '../support/test.js';
import { fetch, lasting, protocols, RawProducer, V1, V2 } from '../support/transactions.js';

const errorOf = async (answer) => (await answer).error;

describe.concurrent('a replaced producer', () => {
  test('hears PRODUCER_FENCED from the coordinator, or INVALID_PRODUCER_EPOCH before version 2 of a request', async ({
    kafka,
    raw,
    name,
  }) => {
    const topic = await kafka.createTopic(name('orders'));
    const zombie = await RawProducer.start(raw, name('tx'));
    await zombie.send(topic.name, 'a');
    await RawProducer.start(raw, name('tx'));

    for (const [version, expected] of [
      [1, 'INVALID_PRODUCER_EPOCH'],
      [2, 'PRODUCER_FENCED'],
    ]) {
      expect(await errorOf(zombie.tryAdd({ [topic.name]: [0] }, {}, version))).toBe(expected);
      expect(await errorOf(zombie.tryAddOffsets(name('group'), {}, version))).toBe(expected);
      expect(await errorOf(zombie.tryEnd(true, {}, version))).toBe(expected);
    }
    expect(await errorOf(zombie.tryEnd(true, {}, V2.EndTxn))).toBe('PRODUCER_FENCED');
  });

  test.for(protocols)(
    'hears INVALID_PRODUCER_EPOCH from partitions and groups ($protocol)',
    async (protocol, { kafka, raw, name }) => {
      const topic = await kafka.createTopic(name('orders'), { partitions: 2 });
      const zombie = await RawProducer.start(raw, name('tx'), { protocol });
      await zombie.send(topic.name, 'a');
      await RawProducer.start(raw, name('tx'), { protocol });

      for (const partition of [0, 1]) {
        expect(await errorOf(lasting(raw, () => zombie.tryProduce(topic.name, 'b', { partition })))).toBe(
          'INVALID_PRODUCER_EPOCH',
        );
      }
      expect(await errorOf(lasting(raw, () => zombie.tryCommitOffset(name('group'), topic.name, 1)))).toBe(
        'INVALID_PRODUCER_EPOCH',
      );
      expect((await fetch(raw, topic.name)).log).toEqual(['a', 'ABORT']);
    },
  );
});

describe.for(protocols)('$protocol', (protocol) => {
  test('an epoch from the future is fenced too', async ({ kafka, raw, name }) => {
    const topic = await kafka.createTopic(name('orders'));
    const producer = await RawProducer.start(raw, name('tx'), { protocol });
    await producer.send(topic.name, 'a');
    const ahead = { producerEpoch: 1, baseSequence: 0 };
    expect(await errorOf(producer.tryAdd({ [topic.name]: [0] }, ahead))).toBe('PRODUCER_FENCED');
    expect(await errorOf(producer.tryEnd(true, ahead))).toBe('PRODUCER_FENCED');
    expect(await errorOf(producer.tryProduce(topic.name, 'b', ahead))).toBe('INVALID_PRODUCER_EPOCH');
  });

  test('another producer id is INVALID_PRODUCER_ID_MAPPING everywhere', async ({ kafka, raw, name }) => {
    const topic = await kafka.createTopic(name('orders'));
    const producer = await RawProducer.start(raw, name('tx'), { protocol });
    await producer.send(topic.name, 'a');
    const stranger = { producerId: producer.producerId + 1_000_000 };
    for (const request of [
      () => producer.tryAdd({ [topic.name]: [0] }, stranger),
      () => producer.tryAddOffsets(name('group'), stranger),
      () => producer.tryEnd(true, stranger),
      () => producer.tryProduce(topic.name, 'b', { ...stranger, baseSequence: 0 }),
      () => producer.tryCommitOffset(name('group'), topic.name, 1, stranger),
    ]) {
      expect(await errorOf(lasting(raw, request)), String(request)).toBe('INVALID_PRODUCER_ID_MAPPING');
    }
  });

  test('so is a transactional id that was never initialised', async ({ raw, name }) => {
    const producer = new RawProducer(raw, name('tx'), protocol, 60_000);
    await producer.findCoordinator();
    expect(await errorOf(producer.tryEnd(false, { producerId: 1, producerEpoch: 0 }))).toBe(
      'INVALID_PRODUCER_ID_MAPPING',
    );
    expect(await errorOf(producer.tryEnd(false, { transactionalId: '' }))).toBe('INVALID_REQUEST');
  });
});

describe.concurrent('a transaction that outlives its timeout', () => {
  async function timedOut(protocol, { kafka, raw, name }) {
    const topic = await kafka.createTopic(name('orders'));
    const producer = await RawProducer.start(raw, name('tx'), { protocol, timeoutMs: 4000 });
    await producer.send(topic.name, 'a');
    expect(await producer.reaches('CompleteAbort')).toMatchObject({ producerEpoch: 1 });
    expect((await fetch(raw, topic.name)).log).toEqual(['a', 'ABORT']);
    expect(await errorOf(producer.tryProduce(topic.name, 'b'))).toBe('INVALID_PRODUCER_EPOCH');
    return producer;
  }

  test('is aborted; a version 1 producer is fenced, and recovers by asking for the new epoch', async ({
    kafka,
    raw,
    name,
  }) => {
    const producer = await timedOut(V1, { kafka, raw, name });
    expect(await errorOf(producer.tryEnd(true))).toBe('PRODUCER_FENCED');
    expect(await errorOf(producer.tryEnd(false))).toBe('PRODUCER_FENCED');
    expect(await producer.tryInit(producer.identity)).toMatchObject({ error: 'NONE', producerEpoch: 1 });
  });

  test('is aborted; a version 2 producer cannot commit, and gets the new epoch by aborting', async ({
    kafka,
    raw,
    name,
  }) => {
    const producer = await timedOut(V2, { kafka, raw, name });
    expect(await errorOf(producer.tryEnd(true))).toBe('INVALID_TXN_STATE');
    expect(await producer.tryEnd(false)).toMatchObject({ error: 'NONE', producerEpoch: 1 });
  });
});
