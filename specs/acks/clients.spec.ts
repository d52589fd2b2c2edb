import { describe, expect } from 'vitest';
import { clients } from '../support/clients.js';
import { Errors } from '../support/raw-client.js';
import { sendOnce } from '../support/replication.js';
import { test } from '../support/test.js';

describe.for(clients)('$library', (client) => {
  test.for([0, 1, -1])('gets a record to every replica with acks=%i', async (acks, { kafka, name }) => {
    const topic = await kafka.createTopic(name('orders'), { replicas: 3 });
    expect(await sendOnce(kafka, client, { topic: topic.name, value: 'a', acks })).toBe('sent');

    await expect(topic).toHaveRecords([{ value: 'a', offset: 0 }]);
    await kafka.waitFor(async () => {
      expect((await topic.partition(0).describe()).logEndOffsets).toEqual({ 1: 1, 2: 1, 3: 1 });
    });
  });

  test('reports success with acks=0 for a record that the broker refuses', async ({ kafka, name }) => {
    const topic = await kafka.createTopic(name('orders'), { config: { 'max.message.bytes': 200 } });
    const send = (value, acks) => sendOnce(kafka, client, { topic: topic.name, value, acks });

    expect(await send('x'.repeat(500), 0)).toBe('sent');
    expect(await send('x'.repeat(500), 1)).toBe(Errors.MESSAGE_TOO_LARGE);
    expect(await send('small', -1)).toBe('sent');
    await expect(topic).toHaveRecords([{ value: 'small', offset: 0 }]);
  });

  test('is accepted with acks=all where the minimum ISR exceeds the replicas', async ({ kafka, name }) => {
    const topic = await kafka.createTopic(name('orders'), { replicas: 1, config: { 'min.insync.replicas': 2 } });

    expect(await sendOnce(kafka, client, { topic: topic.name, value: 'a', acks: -1 })).toBe('sent');
    await expect(topic).toHaveRecords([{ value: 'a' }]);
  });
});
