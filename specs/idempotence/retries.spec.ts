import { describe, expect } from 'vitest';
import { clients, confluentClient, kafkajsClient } from '../support/clients.js';
import { test } from '../support/test.js';

/** Runs `sends` with a producer whose first record has been stored, so that the partition knows it. */
async function produce({ kafka, name }, client, settings, sends) {
  const topic = await kafka.createTopic(name('orders'));
  await kafka
    .run(async ({ brokers }) => {
      const producer = await client.producer(brokers, settings);
      const send = (...values) => producer.send({ topic: topic.name, messages: values.map((value) => ({ value })) });
      await send('first');
      await sends(send, { topic: topic.name });
      await producer.disconnect();
    })
    .result();
  return (await topic.records()).map(({ value }) => value);
}

describe.for(clients)('$library, when a Produce response is lost,', (client) => {
  const loseOneResponse = (kafka) => async (send, match) => {
    kafka.onResponse('Produce', match).disconnect();
    await send('a');
    await send('b');
  };

  test('writes a duplicate without idempotence', async ({ kafka, name }) => {
    const values = await produce({ kafka, name }, client, { idempotent: false }, loseOneResponse(kafka));
    expect(values).toEqual(['first', 'a', 'a', 'b']);
  });

  test('writes none with idempotence', async ({ kafka, name }) => {
    const values = await produce({ kafka, name }, client, { idempotent: true }, loseOneResponse(kafka));
    expect(values).toEqual(['first', 'a', 'b']);
  });
});

describe.concurrent('when the first of two requests fails and is retried,', () => {
  test.for([
    { idempotent: false, order: ['b', 'a'] },
    { idempotent: true, order: ['a', 'b'] },
  ])("Confluent's client with idempotent $idempotent writes $order", async ({ idempotent, order }, { kafka, name }) => {
    let inFlight = 0;
    const native = {
      'batch.num.messages': 1,
      'statistics.interval.ms': 50,
      stats_cb: ({ message }) => {
        inFlight = JSON.parse(message).topics[name('orders')]?.partitions[0]?.msgs_inflight;
      },
    };
    const values = await produce({ kafka, name }, confluentClient, { idempotent, native }, async (send, match) => {
      const first = kafka.onRequest('Produce', match).hold();
      // Were it to fail before the second has left, the client would keep that behind the retry.
      const fail = kafka.until(() => inFlight === 2).then(() => first.release({ fail: 'NOT_ENOUGH_REPLICAS' }));
      await Promise.all([send('a', 'b'), fail]);
    });
    expect(values).toEqual(['first', ...order]);
  });

  // It gives a batch its sequence anew on each attempt, so the broker sees nothing wrong.
  test.for([false, true])('kafkajs with idempotent %s reorders them', async (idempotent, { kafka, name }) => {
    const settings = { idempotent, retry: { initialRetryTime: 1000 } };
    const values = await produce({ kafka, name }, kafkajsClient, settings, async (send, match) => {
      const failure = kafka.onRequest('Produce', match).fail('NOT_ENOUGH_REPLICAS');
      // Sends that start in the same tick leave in no particular order, even without a failure.
      await Promise.all([send('a'), failure.reached().then(() => send('b'))]);
    });
    expect(values).toEqual(['first', 'b', 'a']);
  });
});
