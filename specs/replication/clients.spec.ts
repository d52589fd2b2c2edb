import { describe, expect } from 'vitest';
import { clients } from '../support/clients.js';
import { test } from '../support/test.js';

describe.for(clients)('$library', (client) => {
  test('produces and consumes on through a change of leader', async ({ kafka, name }) => {
    const topic = await kafka.createTopic(name('orders'), { replicas: [[1, 2, 3]] });
    const consumed = [];
    kafka.run(async ({ brokers }) => {
      const consumer = await client.consumer(brokers, { groupId: name('group'), topics: [topic.name] });
      await consumer.run({ eachMessage: async ({ message }) => void consumed.push(String(message.value)) });
    });
    let moved;
    const leaderMoved = new Promise((resolve) => {
      moved = resolve;
    });
    kafka.run(async ({ brokers }) => {
      const producer = await client.producer(brokers);
      await producer.send({ topic: topic.name, messages: [{ value: 'before' }] });
      await leaderMoved;
      await producer.send({ topic: topic.name, messages: [{ value: 'after' }] });
      await producer.disconnect();
    });
    await kafka.until(() => consumed.length > 0);

    await topic.partition(0).moveLeader(2);
    moved();
    await kafka.until(() => consumed.includes('after'));
    expect(consumed).toEqual(['before', 'after']);
  });
});
