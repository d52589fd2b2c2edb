import kafkajs from 'kafkajs';
import { test as base, describe, expect } from 'vitest';
import { startKafka } from '../../src/index.js';

const test = base.extend({
  // biome-ignore lint/correctness/noEmptyPattern: Vitest reads a fixture's dependencies from this pattern
  kafka: async ({}, use) => {
    const kafka = await startKafka({ brokers: 3 });
    await use(kafka);
    await kafka.stop();
  },
});

async function createOrders(kafka, replicas = [1, 2, 3], config = {}) {
  const topic = await kafka.createTopic('orders', { replicas: [replicas], config });
  const partition = topic.partition(0);
  const values = async () => (await topic.records()).map(({ value }) => value);
  return { topic, partition, values };
}

/** Runs `work` with a kafkajs client that does not retry, and gives its result or the type of its error. */
function withClient(kafka, work, settings = {}) {
  return kafka
    .run(({ brokers }) => {
      const client = new kafkajs.Kafka({
        brokers,
        logLevel: kafkajs.logLevel.NOTHING,
        retry: { retries: 0 },
        ...settings,
      });
      return work(client).catch((error) => (error.errors?.[0] ?? error.cause ?? error).type);
    })
    .result();
}

function send(kafka, value, acks) {
  return withClient(kafka, async (client) => {
    const producer = client.producer();
    await producer.connect();
    await producer.send({ topic: 'orders', acks, messages: [{ value }] }).finally(() => producer.disconnect());
    return 'sent';
  });
}

const eventsOf = (kafka, type) => kafka.history().filter((event) => event.type === type);

describe('a stalled follower', () => {
  test('holds back the high watermark until it leaves the ISR, and returns once healed', async ({ kafka }) => {
    const { partition, values } = await createOrders(kafka);
    await kafka.broker(3).stallReplication();
    await send(kafka, 'a', 1);

    await kafka.clock.advance('29s');
    expect(await partition.describe()).toMatchObject({
      isr: [1, 2, 3],
      highWatermark: 0,
      logEndOffsets: { 1: 1, 2: 1, 3: 0 },
    });
    expect(await values()).toEqual([]);
    await kafka.clock.advance('1s');
    expect(await partition.describe()).toMatchObject({ isr: [1, 2], highWatermark: 1, leaderEpoch: 0 });
    expect(await values()).toEqual(['a']);

    await kafka.broker(3).heal();
    expect(await partition.describe()).toMatchObject({ isr: [1, 2, 3], logEndOffsets: { 1: 1, 2: 1, 3: 1 } });
  });

  test('of an idle partition stays in the ISR, and leaves at the first write', async ({ kafka }) => {
    const { partition } = await createOrders(kafka);
    await kafka.broker(3).stallReplication();
    await kafka.clock.advance('1h');
    expect(await partition.describe()).toMatchObject({ isr: [1, 2, 3] });

    await send(kafka, 'a', 1);
    await kafka.clock.advance(1);
    expect(await partition.describe()).toMatchObject({ isr: [1, 2], highWatermark: 1 });
  });

  test.for([
    ['before', 30],
    ['after', 50],
  ])('of a partition made %s the stall, and never looked at, leaves %i s after the stall', async (row, { kafka }) => {
    const [made, seconds] = row;
    if (made === 'before') await createOrders(kafka);
    await kafka.clock.advance('1m');
    await kafka.broker(3).stallReplication();
    const stalledAt = kafka.clock.now();
    await kafka.clock.advance('20s');
    if (made === 'after') await createOrders(kafka);
    await kafka.clock.advance('5s');
    await send(kafka, 'a', 1);

    const isr = async () => (await kafka.topic('orders').partition(0).describe()).isr;
    await kafka.clock.advance(stalledAt + seconds * 1000 - 1 - kafka.clock.now());
    expect(await isr()).toEqual([1, 2, 3]);
    await kafka.clock.advance(1);
    expect(await isr()).toEqual([1, 2]);
  });
});

describe('a crashed broker', () => {
  test('leads until its session expires', async ({ kafka }) => {
    const { partition } = await createOrders(kafka);
    await kafka.broker(1).crash();

    await kafka.clock.advance('6s');
    expect(await partition.describe()).toMatchObject({ leader: 1 });
    await kafka.clock.advance('3s');
    expect(await partition.describe()).toMatchObject({ leader: 2, leaderEpoch: 1, isr: [2, 3] });
  });

  test('cannot register again before then, and never resumes its leadership', async ({ kafka }) => {
    const { partition } = await createOrders(kafka);
    const crashedAt = kafka.clock.now();
    await kafka.broker(1).crash();
    await kafka.broker(1).restart();

    expect(kafka.clock.now() - crashedAt).toBeGreaterThanOrEqual(7000);
    expect(await partition.describe()).toMatchObject({ leader: 2, isr: [1, 2, 3] });
  });

  test('drops what only it had, and the history shows it', async ({ kafka }) => {
    const { values } = await createOrders(kafka);
    await send(kafka, 'a', -1);
    await kafka.clock.advance('1s');
    await kafka.broker(2).stallReplication();
    await kafka.broker(3).stallReplication();
    await send(kafka, 'lost', 1);
    await kafka.broker(1).crash();
    await kafka.clock.advance('9s');
    await kafka.broker(1).restart();

    expect(await values()).toEqual(['a']);
    expect(eventsOf(kafka, 'truncation')).toMatchObject([{ broker: 1, topic: 'orders', partition: 0, from: 2, to: 1 }]);
  });
});

describe('a power cut', () => {
  test('loses what acks=all acknowledged where there is one replica, and a crash does not', async ({ kafka }) => {
    const { values } = await createOrders(kafka, [1]);
    await send(kafka, 'a', -1);
    await kafka.broker(1).crash();
    await kafka.broker(1).restart();
    expect(await values()).toEqual(['a']);

    await kafka.broker(1).crash({ loseUnflushed: true });
    await kafka.broker(1).restart();
    expect(await values()).toEqual([]);
  });

  test('spares what a controlled shutdown flushed', async ({ kafka }) => {
    const { values } = await createOrders(kafka, [1]);
    await send(kafka, 'flushed', -1);
    await kafka.broker(1).stop();
    await kafka.broker(1).restart();
    await send(kafka, 'unflushed', -1);

    await kafka.broker(1).crash({ loseUnflushed: true });
    await kafka.broker(1).restart();
    expect(await values()).toEqual(['flushed']);
  });

  test('on the last broker in the ISR loses nothing, as an eligible replica is waited for', async ({ kafka }) => {
    const { partition, values } = await createOrders(kafka, [1, 2], { 'min.insync.replicas': 2 });
    await send(kafka, 'a', -1);
    await kafka.broker(2).stop();
    await kafka.broker(1).crash({ loseUnflushed: true });
    await kafka.broker(1).restart();
    expect(await partition.describe()).toMatchObject({ leader: null, logEndOffsets: { 1: 0 } });

    await kafka.broker(2).restart();
    expect(await partition.describe()).toMatchObject({ leader: 2, isr: [1, 2], logEndOffsets: { 1: 1, 2: 1 } });
    expect(await values()).toEqual(['a']);
  });

  test('on the last broker in the ISR empties every replica, without that feature', async () => {
    await using kafka = await startKafka({ brokers: 3, features: { 'eligible.leader.replicas.version': 0 } });
    const { partition } = await createOrders(kafka, [1, 2], { 'min.insync.replicas': 2 });
    await send(kafka, 'a', -1);
    await kafka.broker(2).stop();
    await kafka.broker(1).crash({ loseUnflushed: true });
    await kafka.broker(1).restart();
    await kafka.broker(2).restart();

    expect(await partition.describe()).toMatchObject({ leader: 1, isr: [1, 2], logEndOffsets: { 1: 0, 2: 0 } });
  });
});

describe('a broker whose metadata is held', () => {
  const create = (kafka, topic) =>
    withClient(kafka, (client) => {
      const replicaAssignment = [{ partition: 0, replicas: [1, 3] }];
      return client.admin().createTopics({ topics: [{ topic, replicaAssignment }], waitForLeaders: false });
    });

  test('copies a topic that was written to before it had heard of it', async ({ kafka }) => {
    const rule = kafka.onStep('metadata', { broker: 3 }).hold();
    await create(kafka, 'orders');
    expect(await send(kafka, 'a', 1)).toBe('sent');
    expect(await kafka.topic('orders').records()).toEqual([]);

    await rule.release();
    expect(await kafka.topic('orders').records()).toMatchObject([{ value: 'a' }]);
  });
});

describe('without a controller', () => {
  test('a forwarded request times out after a minute, and is never applied', async ({ kafka }) => {
    await kafka.controller.stop();
    const createTopics = (client) => client.admin().createTopics({ topics: [{ topic: 'orders' }] });
    expect(await withClient(kafka, createTopics, { requestTimeout: 90_000 })).toBe('REQUEST_TIMED_OUT');

    await kafka.controller.restart();
    expect(eventsOf(kafka, 'topic')).toEqual([]);
  });

  test('a controlled shutdown gives up after five minutes', async ({ kafka }) => {
    const { partition } = await createOrders(kafka);
    await kafka.controller.stop();
    const askedAt = kafka.clock.now();
    await kafka.broker(1).stop();

    expect(kafka.clock.now() - askedAt).toBe(300_000);
    expect(await partition.describe()).toMatchObject({ leader: 1 });
    await kafka.controller.restart();
    await kafka.clock.advance('9s');
    expect(await partition.describe()).toMatchObject({ leader: 2 });
  });
});

describe('settings', () => {
  test('without controlled shutdown, a stopped leader is replaced only when its session expires', async () => {
    await using kafka = await startKafka({ brokers: 3, config: { 'controlled.shutdown.enable': false } });
    const { partition } = await createOrders(kafka);
    await kafka.broker(1).stop();

    expect(await partition.describe()).toMatchObject({ leader: 1 });
    await kafka.clock.advance('9s');
    expect(await partition.describe()).toMatchObject({ leader: 2 });
  });

  test.for([
    [true, 1],
    [false, 2],
  ])('with auto.leader.rebalance.enable=%s, broker %i leads five minutes after a restart', async ([enable, leader]) => {
    await using kafka = await startKafka({ brokers: 3, config: { 'auto.leader.rebalance.enable': enable } });
    const { partition } = await createOrders(kafka);
    await kafka.broker(1).stop();
    await kafka.broker(1).restart();
    expect(await partition.describe()).toMatchObject({ leader: 2 });

    await kafka.clock.advance('5m');
    expect(await partition.describe()).toMatchObject({ leader });
  });

  test('a replica selector that the double does not have is refused', async () => {
    const starting = startKafka({ config: { 'replica.selector.class': 'com.example.Selector' } });
    await expect(starting).rejects.toThrow(/"replica.selector.class" must be .*RackAwareReplicaSelector/);
  });

  test('with delete.topic.enable=false, topics stay', async () => {
    await using kafka = await startKafka({ config: { 'delete.topic.enable': false }, topics: { orders: {} } });
    await expect(kafka.topic('orders').delete()).rejects.toThrow('TOPIC_DELETION_DISABLED');
  });
});

describe('a follower that is elected below the minimum ISR', () => {
  test.for([
    [0, ['a']],
    [500, ['a', 'b']],
  ])('%i ms after the last write shows %j, until the old leader is back', async ([quietMs, visible], { kafka }) => {
    const { partition, values } = await createOrders(kafka, [1, 2], { 'min.insync.replicas': 2 });
    for (const value of ['a', 'b']) expect(await send(kafka, value, -1)).toBe('sent');
    await kafka.clock.advance(quietMs);
    await kafka.broker(1).crash();
    await kafka.clock.advance('20s');
    expect(await partition.describe()).toMatchObject({ leader: 2, logEndOffsets: { 2: 2 } });
    expect(await values()).toEqual(visible);
    await kafka.broker(1).restart();
    expect([await values(), (await partition.describe()).isr]).toEqual([
      ['a', 'b'],
      [1, 2],
    ]);
  });
});

test('leadership moves away from a leader whose metadata is held, in no time', async ({ kafka }) => {
  const { partition } = await createOrders(kafka);
  const start = kafka.clock.now();
  kafka.onStep('metadata', { broker: 1 }).hold();
  await partition.moveLeader(2);
  expect([(await partition.describe()).leader, kafka.clock.now()]).toEqual([2, start]);
});

test('a broker says why it cannot do what was asked', async ({ kafka }) => {
  await expect(kafka.broker(1).stop({ loseUnflushed: true })).rejects.toThrow('"stop": expected no argument');
  await kafka.broker(1).stop();
  await kafka.controller.stop();
  await expect(kafka.broker(1).restart()).rejects.toThrow('cannot start while the controller is down');
});
