import { describe, expect } from 'vitest';
import { clients } from '../support/clients.js';
import { Errors } from '../support/raw-client.js';
import { test } from '../support/test.js';

const messages = (...values) => values.map((value) => ({ value }));

describe.for(clients)('$library', (client) => {
  const transactional = (brokers, transactionalId, settings = {}) =>
    client.producer(brokers, { transactionalId, idempotent: true, maxInFlightRequests: 1, ...settings });

  /** Starts a consumer, and gives the values that it has seen so far. */
  function consume(kafka, topic, settings) {
    const seen = [];
    kafka.run(async ({ brokers }) => {
      const consumer = await client.consumer(brokers, { topics: [topic.name], ...settings });
      await consumer.run({ eachMessage: async ({ message }) => void seen.push(String(message.value)) });
    });
    return seen;
  }

  test('a commit shows records in several topics, and an abort hides them', async ({ kafka, name }) => {
    const [orders, audit] = [await kafka.createTopic(name('orders')), await kafka.createTopic(name('audit'))];
    await kafka
      .run(async ({ brokers }) => {
        const producer = await transactional(brokers, name('tx'));
        for (const [value, ending] of [
          ['a', 'commit'],
          ['b', 'abort'],
          ['c', 'commit'],
        ]) {
          const transaction = await producer.transaction();
          await transaction.send({ topic: orders.name, messages: messages(value) });
          await transaction.send({ topic: audit.name, messages: messages(value) });
          await transaction[ending]();
        }
        await producer.disconnect();
      })
      .result();

    for (const topic of [orders, audit]) {
      await expect(topic).toHaveRecords([
        { offset: 0, value: 'a' },
        { offset: 4, value: 'c' },
      ]);
      expect(await topic.records({ isolation: 'read_uncommitted' })).toMatchObject(messages('a', 'b', 'c'));
    }
  });

  test('a read_committed consumer skips what was aborted and waits for what is open', async ({ kafka, name }) => {
    const topic = await kafka.createTopic(name('orders'));
    let allowCommit;
    const allowed = new Promise((resolve) => {
      allowCommit = resolve;
    });
    kafka.run(async ({ brokers }) => {
      const producer = await transactional(brokers, name('tx'));
      for (const value of ['aborted', 'committed', 'open']) {
        const transaction = await producer.transaction();
        await transaction.send({ topic: topic.name, messages: messages(value) });
        if (value === 'open') await allowed;
        await (value === 'aborted' ? transaction.abort() : transaction.commit());
      }
    });
    const careful = consume(kafka, topic, { groupId: name('careful'), readUncommitted: false });
    const eager = consume(kafka, topic, { groupId: name('eager'), readUncommitted: true });

    await kafka.until(() => eager.includes('open'));
    await topic.append({ value: 'plain' });
    await kafka.until(() => eager.includes('plain') && careful.length > 0);
    expect(eager).toEqual(['aborted', 'committed', 'open', 'plain']);
    expect(careful).toEqual(['committed']);

    allowCommit();
    await kafka.until(() => careful.includes('plain'));
    expect(careful).toEqual(['committed', 'open', 'plain']);
  });

  test('offsets move with a committed transaction, and not with an aborted one', async ({ kafka, name }) => {
    const [input, output] = [await kafka.createTopic(name('input')), await kafka.createTopic(name('output'))];
    await input.append(messages('commit', 'abort'));
    const handled = [];
    kafka.run(async ({ brokers }) => {
      const producer = await transactional(brokers, name('tx'));
      const consumer = await client.consumer(brokers, {
        groupId: name('copier'),
        topics: [input.name],
        autoCommit: false,
      });
      await consumer.run({
        eachMessage: async ({ topic, partition, message: { value, offset } }) => {
          const transaction = await producer.transaction();
          await transaction.send({ topic: output.name, messages: [{ value }] });
          const partitions = [{ partition, offset: String(Number(offset) + 1) }];
          await client.sendOffsets(transaction, consumer, [{ topic, partitions }]);
          await transaction[String(value)]();
          handled.push(String(value));
        },
      });
    });

    await kafka.until(() => handled.length === 2);
    await expect(output).toHaveRecords(messages('commit'));
    await expect(kafka.group(name('copier'))).toHaveCommitted({ [input.name]: { 0: 1 } });
  });

  test('a second producer with the same transactional id fences the first, and aborts its transaction', async ({
    kafka,
    name,
  }) => {
    const topic = await kafka.createTopic(name('orders'));
    const failure = await kafka
      .run(async ({ brokers }) => {
        const stale = await (await transactional(brokers, name('tx'))).transaction();
        await stale.send({ topic: topic.name, messages: messages('stale') });

        const fresh = await (await transactional(brokers, name('tx'))).transaction();
        await fresh.send({ topic: topic.name, messages: messages('fresh') });
        await fresh.commit();
        return stale.commit().catch((error) => error);
      })
      .result();

    expect(failure.message).toMatch(/old epoch|fenced/i);
    await expect(topic).toHaveRecords([{ offset: 2, value: 'fresh' }]);
    expect(await topic.records({ isolation: 'read_uncommitted' })).toMatchObject(messages('stale', 'fresh'));
  });

  test('a timeout above transaction.max.timeout.ms is refused before anything is sent', async ({ kafka, name }) => {
    const failure = await kafka
      .run(({ brokers }) =>
        transactional(brokers, name('tx'), { transactionTimeout: 900_001 })
          .then((producer) => producer.transaction())
          .catch((error) => error),
      )
      .result();
    expect(failure.code).toBe(Errors.INVALID_TRANSACTION_TIMEOUT);
  });
});
