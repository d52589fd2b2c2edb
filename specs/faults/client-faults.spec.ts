import { setTimeout } from 'node:timers/promises';
import { describe, expect } from 'vitest';
import { confluentClient, kafkajsClient } from '../support/clients.js';
import { valuesOf } from '../support/faults.js';
import { test } from '../support/test.js';

/** An app that notes the values that it reads. */
function reader(seen, settings) {
  return async ({ brokers, signal }) => {
    const consumer = await kafkajsClient.consumer(brokers, settings);
    signal.addEventListener('abort', () => consumer.disconnect());
    await consumer.run({ eachMessage: async ({ message }) => void seen.push(String(message.value)) });
  };
}

describe.concurrent('kafkajs', () => {
  test('acknowledges a record that it never wrote, when its leader moves to a broker that has answered', async ({
    kafka,
    name,
  }) => {
    const replicas = [
      [1, 2],
      [2, 1],
    ];
    const topic = await kafka.createTopic(name('orders'), { replicas });
    const slow = kafka.onRequest('Produce', { broker: 2 }).hold();
    const app = kafka.run(async ({ brokers }) => {
      const producer = await kafkajsClient.producer(brokers);
      const messages = [0, 1].map((partition) => ({ partition, value: `to ${partition}` }));
      return producer.send({ topic: topic.name, messages });
    });
    await slow.reached();
    await expect(topic).toHaveRecords([{ value: 'to 0' }]);
    await topic.partition(1).moveLeader(1);
    await slow.release();

    expect(await app.result()).toMatchObject([{ partition: 0, errorCode: 0 }]);
    expect(await valuesOf(topic)).toEqual(['to 0']);
  });

  test('stops for good when a commit in the handler gets ILLEGAL_GENERATION', async ({ kafka, name }) => {
    const topic = await kafka.createTopic(name('orders'));
    await topic.append([{ value: 'a' }, { value: 'b' }]);
    kafka.onRequest('OffsetCommit').fail('ILLEGAL_GENERATION');
    const [seen, crashes] = [[], []];
    const app = kafka.run(async ({ brokers }) => {
      const settings = { groupId: name('billing'), topics: [topic.name], autoCommit: false };
      const consumer = await kafkajsClient.consumer(brokers, settings);
      consumer.on(consumer.events.CRASH, ({ payload }) => crashes.push(payload));
      await consumer.run({
        async eachMessage({ partition, message }) {
          seen.push(String(message.value));
          await consumer.commitOffsets([{ topic: topic.name, partition, offset: String(Number(message.offset) + 1) }]);
        },
      });
    });

    expect(await app.exited()).toBe(0);
    expect(crashes).toMatchObject([
      { restart: false, error: { message: expect.stringMatching('generation id is not valid') } },
    ]);
    expect(seen).toEqual(['a']);
  });

  test('leaves a newly subscribed topic unread while an old member leads the group', async ({ kafka, name }) => {
    const [orders, refunds] = [await kafka.createTopic(name('orders')), await kafka.createTopic(name('refunds'))];
    const [group, seen] = [kafka.group(name('billing')), []];
    const settings = { groupId: name('billing'), maxWaitTimeInMs: 200 };
    // A group's first member leads it for as long as it stays.
    const old = kafka.run(reader(seen, { ...settings, topics: [orders.name] }));
    await group.ready();
    const { leader } = await group.describe();
    kafka.run(reader(seen, { ...settings, topics: [orders.name, refunds.name] }));
    await group.ready({ members: 2 });
    await refunds.append({ value: 'refund' });

    const during = await group.describe();
    expect(during.leader).toBe(leader);
    expect(during.members.flatMap(({ subscription }) => subscription)).toContain(refunds.name);
    expect(during.members.flatMap(({ assignment }) => Object.keys(assignment))).toEqual([orders.name]);
    expect(seen).toEqual([]);

    await old.stop();
    await kafka.waitFor(() => expect(seen).toEqual(['refund']));
  });

  test('skips what came while it was down, if it began at the end and committed nothing', async ({ kafka, name }) => {
    const topic = await kafka.createTopic(name('orders'));
    const [group, seen] = [kafka.group(name('billing')), []];
    const settings = { groupId: name('billing'), topics: [topic.name], fromBeginning: false, maxWaitTimeInMs: 200 };
    const app = kafka.run(reader(seen, settings));
    await group.ready();
    await app.stop();
    await topic.append({ value: 'while down' });
    await app.restart();
    await group.ready();
    await topic.append({ value: 'after' });

    await expect(group).toHaveCommitted({ [topic.name]: { 0: 2 } });
    expect(seen).toEqual(['after']);
  });
});

describe.concurrent("Confluent's client, with records prefetched", () => {
  const numbers = (count) => Array.from({ length: count }, (_, index) => String(index));

  test('skips none when the partition that it is reading is paused and resumed', async ({ kafka, name }) => {
    const topic = await kafka.createTopic(name('orders'));
    await topic.append(numbers(500).map((value) => ({ value })));
    const seen = [];
    let wasPaused = false;
    kafka.run(async ({ brokers }) => {
      const consumer = await confluentClient.consumer(brokers, { groupId: name('billing'), topics: [topic.name] });
      await consumer.run({
        async eachBatch({ batch, resolveOffset, pause }) {
          seen.push(...batch.messages.map(({ value }) => String(value)));
          resolveOffset(batch.lastOffset());
          // The cache starts with room for one record, and has grown by now.
          if (seen.length < 100 || wasPaused) return;
          wasPaused = true;
          setTimeout(200).then(pause());
        },
      });
    });

    await kafka.until(() => seen.includes('499'), { realTimeout: '30s' });
    expect(seen).toEqual(numbers(500));
  });

  test('skips all of them in a paused partition of which it has handled none yet', async ({ kafka, name }) => {
    const topic = await kafka.createTopic(name('orders'), { replicas: [[1], [1], [1]] });
    await topic.append({ partition: 2, value: 'gate' });
    const where = ({ topics }) => topics[0]?.partitions.filter(({ fetchOffset }) => fetchOffset === 10).length === 2;
    const allFetched = kafka.onRequest('Fetch', { where }).delay(0);
    const seen = [];
    let isAtGate = false;
    // By default the cache's size follows the handler's speed. This way it takes all that has been fetched.
    const settings = { groupId: name('billing'), topics: [topic.name], native: { 'js.consumer.max.batch.size': -1 } };
    kafka.run(async ({ brokers }) => {
      const consumer = await confluentClient.consumer(brokers, settings);
      await consumer.run({
        async eachMessage({ partition, message }) {
          isAtGate = partition === 2;
          while (allFetched.hits === 0) await setTimeout(10);
          if (isAtGate) return;
          if (seen.push(String(message.value)) === 10) setTimeout(200).then(consumer.pause([{ topic: topic.name }]));
        },
      });
    });
    await kafka.until(() => isAtGate, { realTimeout: '30s' });
    await topic.append([0, 1].flatMap((partition) => numbers(10).map((value) => ({ partition, value }))));
    await kafka.until(() => seen.length >= 10, { realTimeout: '30s' });
    await topic.append([0, 1].map((partition) => ({ partition, value: 'later' })));

    await kafka.until(() => seen.filter((value) => value === 'later').length === 2, { realTimeout: '30s' });
    expect(seen).toEqual([...numbers(10), 'later', 'later']);
  });
});
