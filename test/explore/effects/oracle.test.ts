import { randomUUID } from 'node:crypto';
import { Kafka } from 'kafkajs';
import { expect, test } from 'vitest';
import { explore } from '../../../src/index.js';

const options = {
  topics: { orders: {}, invoices: {} },
  faults: ['crash'],
  only: { operation: ['Produce', 'OffsetCommit'] },
};

const billing =
  (handle, start = () => {}) =>
  async (kafka) => {
    await kafka.topic('orders').append({ key: 'a', value: 5 });
    const app = async ({ brokers }) => {
      const client = new Kafka({ brokers, logLevel: 0 });
      const [producer, consumer] = [client.producer(), client.consumer({ groupId: 'billing' })];
      const send = (topic, value) => producer.send({ topic, messages: [{ value: JSON.stringify(value) }] });
      await producer.connect();
      await start(send);
      await consumer.subscribe({ topic: 'orders', fromBeginning: true });
      await consumer.run({ eachMessage: async ({ message }) => handle(send, String(message.key)) });
    };
    kafka.run(app, { name: 'billing' });
  };

const stamped = (send, order) =>
  send('invoices', { order, id: randomUUID(), day: new Date().toDateString(), luck: Math.random() });

test('ids, dates and random numbers are learnt to vary', async () => {
  const { effects } = await explore(billing(stamped), { ...options, expect: 'at-least-once' });
  expect(effects).toEqual({
    compared: ['topic invoices (1 effect)'],
    varying: ['invoices.value.id', 'invoices.value.day', 'invoices.value.luck'],
  });
});

test('a repeat is found in spite of them, and replays', async () => {
  const strict = { ...options, expect: 'exactly-once' };
  const { report } = await explore(billing(stamped), strict).catch((error) => error);
  expect(report.findings).toMatchObject([
    { summary: expect.stringMatching(/order="a".* comes 2 times, not once if billing crashed/) },
  ]);
  await expect(explore(billing(stamped), { ...strict, replay: report.failures[0].replay })).rejects.toThrow(
    'comes 2 times',
  );
});

test('a send that is put off is lost', async () => {
  const later = (send, order) => void setTimeout(send, 500, 'invoices', { order });
  await expect(explore(billing(later), { ...options, expect: 'at-least-once' })).rejects.toThrow(
    'The record {order="a"} in topic invoices is lost if billing crashed',
  );
});

test('what each start announces is no repeat', async () => {
  const scenario = billing(
    (send, order) => send('invoices', { order, idempotencyKey: order }),
    (send) => send('starts', 'up'),
  );
  expect(await explore(scenario, { ...options, expect: 'exactly-once' })).toMatchObject({ findings: [] });
});

test.for([
  ['writes nothing', billing(() => {}), {}, 'The app has no effect to compare'],
  [
    'writes only as it starts',
    billing(
      () => {},
      (send) => send('starts', 'up'),
    ),
    {},
    'The app has no effect to compare',
  ],
  ['has all its effects ignored', billing(stamped), { ignore: ['invoices'] }, 'No effect is left to compare'],
  ['cannot get past its record', billing(() => Promise.reject(new Error('no'))), {}, 'with no fault at all'],
])('an app that %s does not pass', async ([, scenario, more, message]) => {
  await expect(explore(scenario, { ...options, expect: 'at-least-once', ...more })).rejects.toThrow(message);
});

test('ignore needs expect', async () => {
  await expect(explore(billing(stamped), { ignore: ['invoices'] })).rejects.toThrow('Invalid option "expect"');
});

test('a scenario that fails only while its effects are learnt does not pass', async () => {
  let runs = 0;
  const scenario = (kafka) => (++runs === 1 ? Promise.reject(new Error('not yet')) : billing(stamped)(kafka));
  await expect(explore(scenario, { ...options, expect: 'exactly-once' })).rejects.toThrow('with no fault at all');
});
