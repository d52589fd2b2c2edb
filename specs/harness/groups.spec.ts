import { describe, expect } from 'vitest';
import { clients, confluentClient, kafkajsClient } from '../support/clients.js';
import { topicWith } from '../support/delivery.js';
import { test } from '../support/test.js';

function consume(kafka, client, group, topic, seen = []) {
  return kafka.run(async ({ brokers }) => {
    const settings = { groupId: group.id, topics: [topic.name], fromBeginning: false, heartbeatInterval: 500 };
    const consumer = await client.consumer(brokers, { ...settings, maxWaitTimeInMs: 200 });
    await consumer.run({ eachMessage: async ({ message }) => void seen.push(String(message.key)) });
  });
}

const memberIds = async (group) => (await group.describe()).members.map(({ id }) => id);

describe.for(clients)('a group of $library', (client) => {
  test('misses nothing that is appended once it is ready, though it starts at the end', async ({ kafka, name }) => {
    const topic = await kafka.createTopic(name('orders'), { partitions: 3 });
    const [group, seen] = [kafka.group(name('billing')), []];
    await topic.append({ key: 'early', value: '' });
    consume(kafka, client, group, topic, seen);
    await group.ready();
    await topic.append([0, 1, 2].map((partition) => ({ key: partition, value: '', partition })));
    await kafka.waitFor(() => expect(seen.toSorted()).toEqual(['0', '1', '2']));
  });

  test('is described with its leader, subscriptions and assignments', async ({ kafka, name }) => {
    const topic = await kafka.createTopic(name('orders'), { partitions: 2 });
    const group = kafka.group(name('billing'));
    consume(kafka, client, group, topic);
    consume(kafka, client, group, topic);
    await group.ready({ members: 2 });

    const { state, leader, members } = await group.describe();
    expect(state).toBe('Stable');
    expect(members.map(({ id }) => id)).toContain(leader);
    expect(members.map(({ subscription }) => subscription)).toEqual([[topic.name], [topic.name]]);
    expect(members.map(({ assignment }) => assignment[topic.name]).sort()).toEqual([[0], [1]]);
    await expect(group.setOffsets({ [topic.name]: 'earliest' })).rejects.toThrow('while it has members');
  });

  test('keeps its member through a rebalance, and gets a new one after an expiry', async ({ kafka, name }) => {
    const topic = await kafka.createTopic(name('orders'));
    const group = kafka.group(name('billing'));
    const generations = () =>
      kafka.history().filter(({ type, api }) => type === 'response' && api === 'SyncGroup').length;
    consume(kafka, client, group, topic);
    await group.ready();
    const [before, [member]] = [generations(), await memberIds(group)];

    await group.rebalance();
    await group.ready({ members: 1 });
    // Two, where the member was back before the visitor that starts the rebalance had left.
    expect([1, 2]).toContain(generations() - before);
    expect(await memberIds(group)).toEqual([member]);

    await group.expire(member);
    await group.ready({ members: 1 });
    expect(await memberIds(group)).not.toContain(member);
  });
});

describe.concurrent('a group handle', () => {
  test('sets offsets for a group that never had a member, and counts its lag', async ({ kafka, name }) => {
    const topic = await topicWith(kafka, name('orders'), ['a', 'b', 'c']);
    const group = kafka.group(name('billing'));
    expect(await group.describe()).toEqual({ state: 'Dead', members: [] });
    expect(await group.offsets()).toEqual({});

    for (const [position, offset, lag] of [
      ['earliest', 0, 3],
      ['latest', 3, 0],
      [{ 0: 1 }, 1, 2],
    ]) {
      await group.setOffsets({ [topic.name]: position });
      expect(await group.offsets()).toEqual({ [topic.name]: { 0: offset } });
      expect(await group.lag()).toBe(lag);
    }
    expect(await group.describe()).toEqual({ state: 'Empty', members: [] });
  });

  test('can be awaited before it or its topic exists', async ({ kafka, name }) => {
    const [topic, group, seen] = [kafka.topic(name('orders')), kafka.group(name('billing')), []];
    const ready = group.ready();
    // Subscribing creates the topic, but kafkajs throws at the answer that does so.
    const app = consume(kafka, kafkajsClient, group, topic, seen);
    await expect(app.result()).rejects.toMatchObject({ type: 'UNKNOWN_TOPIC_OR_PARTITION' });
    await kafka.until(() => topic.records());
    await topic.append({ key: 'early', value: '' });
    await app.restart();
    await ready;
    await topic.append({ key: 'a', value: '' });
    await kafka.waitFor(() => expect(seen).toEqual(['a']));
  });

  test('works the same on a KIP-848 group', async ({ kafka, name }) => {
    const topic = await kafka.createTopic(name('orders'), { partitions: 2 });
    const group = kafka.group(name('billing'));
    const app = kafka.run(async ({ brokers }) => {
      const native = { 'group.protocol': 'consumer', 'auto.commit.interval.ms': 100 };
      const settings = { groupId: group.id, topics: [topic.name], fromBeginning: false, native };
      await (await confluentClient.consumer(brokers, settings)).run({ eachMessage: async () => {} });
    });
    // Its members hear of changes only with a heartbeat, every five seconds.
    const patiently = { realTimeout: '60s' };
    await group.ready(patiently);
    const member = { subscription: [topic.name], assignment: { [topic.name]: [0, 1] } };
    expect(await group.describe()).toEqual({ state: 'Stable', members: [expect.objectContaining(member)] });
    await topic.append({ value: 'a', partition: 1 });
    await expect(group).toHaveCommitted({ [topic.name]: { 1: 1 } }, patiently);

    await group.rebalance();
    await group.ready({ members: 1, ...patiently });
    await app.crash();
    await group.expire((await memberIds(group))[0]);
    expect(await group.describe()).toEqual({ state: 'Empty', members: [] });
  });
});
