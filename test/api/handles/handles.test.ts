import { inspect } from 'node:util';
import { InvalidOptionError } from 'kafka-double';
import { kafkaTest } from 'kafka-double/vitest';
import { describe, expect } from 'vitest';
import { kafkajsClient } from '../../../specs/support/clients.js';
import { keysOf } from '../../../specs/support/delivery.js';

const test = kafkaTest({ brokers: 3, topics: { orders: { replicas: [[1, 2, 3]] } } });

function consume(kafka, ...groupIds) {
  return kafka.run(async ({ brokers }) => {
    for (const groupId of groupIds) {
      const consumer = await kafkajsClient.consumer(brokers, { groupId, topics: ['orders'], fromBeginning: false });
      await consumer.run({ eachMessage: async () => {} });
    }
  });
}

test.for([
  [(kafka) => kafka.topic('two words'), 'expected a topic name'],
  [(kafka) => kafka.topic('a', { value: JSON }), '"codecs.value"'],
  [(kafka) => kafka.topic('orders').partition(-1), '"index"'],
  [(kafka) => kafka.topic('orders').append({ key: 'a' }), '"record.value"'],
  [(kafka) => kafka.topic('orders').append([{ value: 1n }]), '"records[0].value"'],
  [(kafka) => kafka.topic('orders').append({ value: '', header: {} }), '"record.header": there is no such field'],
  [(kafka) => kafka.topic('orders').append({ value: '', headers: { n: 1 } }), '"record.headers.n"'],
  [(kafka) => kafka.topic('orders').records({ isolation: 'committed' }), "one of 'read_committed'"],
  [(kafka) => kafka.topic('orders').partition(0).moveLeader(4), 'one of 1, 2, 3, but got 4'],
  [(kafka) => kafka.createTopic('a', { partitions: 0 }), '"partitions"'],
  [(kafka) => kafka.createTopic('a', { replicas: 4 }), 'Start it with { brokers: 4 }'],
  [(kafka) => kafka.createTopic('a', { replicas: [1, 2] }), 'such as [[1, 2], [2, 3]]'],
  [(kafka) => kafka.createTopic('a', { replicas: [[1]], partitions: 2 }), 'the number of lists'],
  [(kafka) => kafka.createTopic('a', { config: { 'retention.mss': 1 } }), 'Did you mean "retention.ms"?'],
  [(kafka) => kafka.group(''), 'group id'],
  [(kafka) => kafka.group('g').setOffsets({ orders: 'first' }), "'earliest', 'latest'"],
  [(kafka) => kafka.group('g').setOffsets({ orders: 5 }), 'such as { 0: 5 }'],
  [(kafka) => kafka.group('g').ready({ member: 1 }), '"options.member"'],
  [(kafka) => kafka.broker(0), 'the id of a broker (1, 2, 3)'],
  [(kafka) => kafka.broker(1).isolate('all'), "one of 'clients', 'brokers'"],
  [(kafka) => kafka.settle(100), '"options"'],
])('refuses a bad argument: $1', async ([use, message], { kafka }) => {
  const error = await (async () => use(kafka))().catch((thrown) => thrown);
  expect(error).toBeInstanceOf(InvalidOptionError);
  expect(error.message).toContain(message);
});

test.for([
  [(kafka) => kafka.topic('order').records(), 'The topics are: orders.'],
  [(kafka) => kafka.topic('orders').append({ value: '', partition: 1 }), 'It has only partition 0.'],
  [(kafka) => kafka.group('g').lag(), 'There are no groups.'],
  [(kafka) => kafka.group('g').setOffsets({ order: 'earliest' }), 'The topic "order" does not exist'],
  [(kafka) => kafka.controller.restart(), 'The controller is running'],
])('says what is wrong: $1', async ([use, message], { kafka }) => {
  await expect(use(kafka)).rejects.toThrow(message);
});

test('handles print as what they name', ({ kafka }) => {
  const handles = [kafka.topic('orders'), kafka.topic('orders').partition(0), kafka.group('billing')];
  expect(handles.map((handle) => inspect(handle))).toEqual([
    "Topic { name: 'orders' }",
    "Partition { topic: 'orders', index: 0 }",
    "Group { id: 'billing' }",
  ]);
});

describe('a read', () => {
  test('leaves no trace, and what it returns is not the log', async ({ kafka }) => {
    const orders = kafka.topic('orders');
    await orders.append({ key: 'a', value: '' });
    const before = [kafka.clock.now(), kafka.history()];
    (await orders.records())[0].bytes.key.fill(0);
    await Promise.all([orders.partition(0).describe(), kafka.group('g').describe(), kafka.group('g').offsets()]);
    await kafka.metrics();
    expect(await keysOf(orders)).toEqual(['a']);
    expect([kafka.clock.now(), kafka.history()]).toEqual(before);
  });

  test('says at once why it cannot be answered', async ({ kafka }) => {
    await kafka.broker(1).crash();
    const crashedAt = kafka.clock.now();
    await expect(kafka.topic('orders').records()).rejects.toThrow('orders-0 is led by broker 1, which is down');
    expect(kafka.clock.now()).toBe(crashedAt);
  });

  test('names the record that a codec cannot decode', async ({ kafka }) => {
    await kafka.topic('orders').append({ value: 'no JSON' });
    const topic = kafka.topic('orders', { value: { encode: Buffer.from, decode: JSON.parse } });
    await expect(topic.records()).rejects.toThrow('The value codec cannot decode offset 0 of orders-0');
  });
});

describe('an append', () => {
  test('is written once, though its leader crashes before it answers', async ({ kafka }) => {
    const orders = kafka.topic('orders');
    await kafka.broker(3).stallReplication();
    const appended = orders.append({ key: 'a', value: '' });
    await kafka.until(async () => (await orders.partition(0).describe()).logEndOffsets[2] === 1);
    await kafka.broker(1).crash();
    await appended;
    expect(await keysOf(orders)).toEqual(['a']);
  });

  test('keeps the order of calls that were not awaited', async ({ kafka }) => {
    await Promise.all(['a', 'b', 'c'].map((key) => kafka.topic('new').append({ key, value: '' })));
    expect(await keysOf(kafka.topic('new'))).toEqual(['a', 'b', 'c']);
  });

  test("gives up after a producer's two minutes, with Kafka's reason", async ({ kafka }) => {
    const topic = await kafka.createTopic('strict', { config: { 'min.insync.replicas': 3 } });
    await kafka.broker(3).stop();
    await expect(topic.append({ value: '' })).rejects.toThrow(/after 2m.*NOT_ENOUGH_REPLICAS/);
  });

  kafkaTest({ config: { 'auto.create.topics.enable': false } })('creates no topic where brokers do not', ({ kafka }) =>
    expect(kafka.topic('orders').append({ value: '' })).rejects.toThrow('auto.create.topics.enable is false'),
  );
});

describe('ready', () => {
  test('does not take one group’s fetches for another’s in the same process', async ({ kafka }) => {
    const rule = kafka.onRequest('OffsetFetch', { group: 'second' }).hold();
    consume(kafka, 'first', 'second');
    await rule.reached();
    await expect(kafka.group('second').ready({ timeout: '12s' })).rejects.toThrow('has not fetched orders-0');
    await rule.release();
    await kafka.group('second').ready();
  });

  test('outwaits a dead member', async ({ kafka }) => {
    const [group, app] = [kafka.group('billing'), consume(kafka, 'billing')];
    await group.ready();
    const { leader } = await group.describe();
    await app.crash();
    await app.restart();
    await group.ready();
    expect((await group.describe()).members.map(({ id }) => id)).toEqual([expect.not.stringContaining(leader)]);
  });
});

test("settle outlasts a dead member's session, however short the quiet", async ({ kafka }) => {
  const [group, app] = [kafka.group('billing'), consume(kafka, 'billing')];
  await group.ready();
  await app.crash();
  await kafka.settle({ quiet: 1 });
  expect(await group.describe()).toEqual({ state: 'Empty', members: [] });
});
