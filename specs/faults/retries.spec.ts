import { setImmediate } from 'node:timers/promises';
import kafkajs from 'kafkajs';
import { describe, expect } from 'vitest';
import { clients, confluentClient, kafkajsClient } from '../support/clients.js';
import { valuesOf } from '../support/faults.js';
import { test } from '../support/test.js';

const idempotence = [{ idempotent: false }, { idempotent: true }];

describe.for(clients)('$library, when a Produce response is lost with its connection', (client) => {
  test.for(idempotence)('idempotent: $idempotent', async ({ idempotent }, { kafka, name }) => {
    const topic = await kafka.createTopic(name('orders'));
    kafka.onResponse('Produce').disconnect();

    const app = kafka.run(async ({ brokers }) => {
      const producer = await client.producer(brokers, { idempotent });
      await producer.send({ topic: topic.name, messages: [{ value: 'a' }] });
      await producer.disconnect();
    });
    await app.result();
    expect(await valuesOf(topic)).toEqual(idempotent ? ['a'] : ['a', 'a']);
    await expect(kafka).toHaveReceived('Produce', { topic: topic.name, times: 2 });
  });
});

describe.concurrent('when a Produce response is lost in silence', () => {
  const impatient = {
    async kafkajs(brokers, idempotent) {
      const client = new kafkajs.Kafka({ brokers, requestTimeout: 2000, logLevel: kafkajs.logLevel.NOTHING });
      const producer = client.producer({ idempotent });
      await producer.connect();
      return producer;
    },
    confluent: (brokers, idempotent) =>
      confluentClient.producer(brokers, { idempotent, native: { 'socket.timeout.ms': 2000 } }),
  };
  const cases = Object.keys(impatient).flatMap((library) => idempotence.map((mode) => ({ library, ...mode })));

  test.for(cases)('$library, idempotent: $idempotent', async ({ library, idempotent }, { kafka, name }) => {
    const topic = await kafka.createTopic(name('orders'));
    kafka.onResponse('Produce').drop();

    const app = kafka.run(async ({ brokers }) => {
      const producer = await impatient[library](brokers, idempotent);
      await producer.send({ topic: topic.name, messages: [{ value: 'a' }] });
      await producer.disconnect();
    });
    await app.result({ realTimeout: '60s' });
    expect(await valuesOf(topic)).toEqual(idempotent ? ['a'] : ['a', 'a']);
  });
});

describe.concurrent('of two sends under way, the first fails and is retried', () => {
  test.for([
    { client: confluentClient, idempotent: false, order: ['second', 'first'] },
    { client: confluentClient, idempotent: true, order: ['first', 'second'] },
    { client: kafkajsClient, idempotent: false, order: ['second', 'first'] },
    // It takes back the failed batch's sequence numbers and gives them to the next, so the broker sees no gap.
    { client: kafkajsClient, idempotent: true, order: ['second', 'first'] },
  ])(
    '$client.library, idempotent: $idempotent, writes $order',
    async ({ client, idempotent, order }, { kafka, name }) => {
      const topic = await kafka.createTopic(name('orders'));
      const rule = kafka.onRequest('Produce', { skip: 1 }).hold();

      const app = kafka.run(async ({ brokers }) => {
        const producer = await client.producer(brokers, { idempotent, native: { 'batch.num.messages': 1 } });
        const send = (value) => producer.send({ topic: topic.name, messages: [{ value }] });
        // A broker takes any sequence number from a producer that it has not seen.
        await send('known');
        const first = send('first');
        // Sends that begin in one tick may reach the wire in either order.
        await setImmediate();
        await Promise.all([first, send('second')]);
        await producer.disconnect();
      });
      await rule.reached();
      expect(String(rule.requests[0].topicData[0].partitionData[0].records)).toContain('first');
      await rule.release({ fail: 'NOT_ENOUGH_REPLICAS' });
      await app.result();
      expect(await valuesOf(topic)).toEqual(['known', ...order]);
    },
  );
});
