import { randomUUID } from 'node:crypto';
import http2 from 'node:http2';
import { promisify } from 'node:util';
import grpc from '@grpc/grpc-js';
import { Kafka } from 'kafkajs';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { explore } from '../../../src/index.js';
import { sleep } from '../../api/support/cluster.js';
import { listening } from '../../api/support/servers.js';
import { warnings } from '../support/scenarios.js';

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
      const send = (topic, value) =>
        producer.send({ topic, messages: [{ value: Buffer.isBuffer(value) ? value : JSON.stringify(value) }] });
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
    reads: [],
  });
});

test('what a slow timer writes is left out, though each undisturbed run is as long', async () => {
  const start = (send) => void setInterval(send, 600_000, 'invoices', { report: true });
  const told = warnings();
  const { effects } = await explore(billing(stamped, start), {
    ...options,
    faults: ['error'],
    only: { operation: 'OffsetCommit' },
    expect: 'at-least-once',
  });
  expect(effects.compared).toEqual(['topic invoices (1 effect)']);
  expect(told()).toEqual([expect.stringContaining('Undisturbed runs differ in topic invoices')]);
});

test('so is the time that a step has taken', async () => {
  const timed = async (send, order) => {
    const startedAt = Date.now();
    await send('invoices', { order });
    await send('invoices', { order, tookMs: Date.now() - startedAt });
  };
  const { effects } = await explore(billing(timed), { ...options, faults: ['error'], expect: 'at-least-once' });
  expect(effects.varying).toEqual(['invoices.value.tookMs']);
});

test('a repeat is found in spite of them, and replays', async () => {
  const strict = { ...options, expect: 'exactly-once' };
  const { report } = await explore(billing(stamped), strict).catch((error) => error);
  expect(report.findings).toMatchObject([
    {
      summary: expect.stringMatching(/order="a".* comes 2 times, not once if billing crashed/),
      allowedBy: { expect: 'at-least-once' },
    },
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

test('nor is it in a topic that has other records too', async () => {
  const scenario = billing(
    (send, order) => send('invoices', { order, idempotencyKey: order }),
    (send) => send('invoices', 'up'),
  );
  expect(await explore(scenario, { ...options, expect: 'exactly-once' })).toMatchObject({ findings: [] });
});

/** `write` is given an amount that is wrong once the order has come again. */
const drifting = (write) => (kafka) => {
  let amount = 0;
  return billing((send) => {
    amount += 5;
    return write(send, amount);
  })(kafka);
};
const findingsOf = (scenario, more) =>
  explore(scenario, { ...options, expect: 'at-least-once', ...more }).then(
    ({ findings }) => findings,
    (error) => error.report?.findings ?? Promise.reject(error),
  );

test.for([
  ['AVRO', { type: 'record', name: 'I', fields: ['amount', 'at'].map((name) => ({ name, type: 'long' })) }],
  ['PROTOBUF', 'syntax = "proto3"; message I { int64 amount = 1; int64 at = 2; }'],
  ['JSON', { type: 'object' }],
])('a value in %s of the registry is compared field by field', async ([type, schema]) => {
  const scenario = async (kafka) => {
    const registry = await kafka.schemaRegistry();
    await registry.register('invoices-value', schema, { type });
    const { encode } = registry.codec('invoices-value');
    await drifting((send, amount) => send('invoices', encode({ amount, at: Date.now() })))(kafka);
  };
  expect(await findingsOf(scenario)).toMatchObject([
    { summary: expect.stringContaining('has {amount=10} in place of {amount=5}') },
  ]);
});

describe('over HTTP/2', () => {
  const only = { operation: 'OffsetCommit' };

  test('a body is compared', async () => {
    const server = http2.createServer((request, response) => request.resume().on('end', () => response.end()));
    const port = await listening(server);
    const post = (_send, amount) =>
      new Promise((resolve) => {
        const session = http2.connect(`http://127.0.0.1:${port}`);
        const stream = session.request({ ':method': 'POST', ':path': '/charges' });
        stream.write('{"amount":');
        stream.end(`${amount},"at":${Date.now()}}`).resume();
        stream.on('close', () => session.close(resolve));
      });
    const [finding] = await findingsOf(drifting(post), { only });
    expect(finding?.summary).toContain('further POST {amount=10} to 127.0.0.1/charges');
  });

  test.for([0, 2])('so is a message of gRPC, with the compression %i', async (compression) => {
    const path = '/shop.v1.Payments/Charge';
    const server = new grpc.Server();
    onTestFinished(() => server.forceShutdown());
    server.register(path, (_call, done) => done(null, ''), Buffer.from, String, 'unary');
    const port = await promisify(server.bindAsync).call(server, '127.0.0.1:0', grpc.ServerCredentials.createInsecure());
    const charge = async (_send, amount) => {
      const client = new grpc.Client(`127.0.0.1:${port}`, grpc.credentials.createInsecure(), {
        'grpc.enable_http_proxy': 0,
        'grpc.use_local_subchannel_pool': 1,
        'grpc.default_compression_algorithm': compression,
      });
      const message = Buffer.concat([Buffer.of(0x08, amount, 0x12, 36), Buffer.from(randomUUID())]);
      await promisify(client.makeUnaryRequest).call(client, path, Buffer.from, String, message);
      client.close();
    };
    const [finding] = await findingsOf(drifting(charge), { only });
    expect(finding?.summary).toContain(`further POST {body.1=10} to 127.0.0.1${path}`);
  });
});

describe('the last record of a key', () => {
  const relay = (inputs, handle) => async (kafka) => {
    await kafka.topic('orders').append(inputs);
    const app = async ({ brokers }) => {
      const client = new Kafka({ brokers, logLevel: 0 });
      const [producer, consumer] = [client.producer(), client.consumer({ groupId: 'status' })];
      const send = ({ key, value }) => producer.send({ topic: 'status', messages: [{ key, value }] });
      await producer.connect();
      await consumer.subscribe({ topic: 'orders', fromBeginning: true });
      await consumer.run({ eachBatch: ({ batch }) => handle(batch.messages, send) });
    };
    kafka.run(app, { name: 'status' });
  };
  const inTurn = async (messages, send) => {
    for (const message of messages) await send(message);
  };
  const overlapping = (messages, send) =>
    Promise.all(messages.map((message, index) => sleep(index * 10).then(() => send(message))));
  const update = (key, value, partition) => ({ key, value, partition });
  const updates = [update('a', 'paid', 0), update('a', 'shipped', 0), update('b', 'paid', 1)];
  const topics = { orders: { partitions: 2 }, status: {} };

  test('is stale where a retry overtakes it', async () => {
    expect(
      await findingsOf(relay(updates, overlapping), { topics, faults: ['error'], only: { operation: 'Produce' } }),
    ).toMatchObject([
      {
        summary: expect.stringContaining(
          'last record {key="a"} in topic status has {value="paid"} in place of {value="shipped"}',
        ),
      },
    ]);
  });

  test('is right after a redelivery', async () => {
    expect(await findingsOf(relay(updates, inTurn), { topics, only: { operation: 'OffsetCommit' } })).toEqual([]);
  });

  test('may be either where two partitions feed it, and that is told', async () => {
    const warn = vi.spyOn(console, 'warn').mockImplementation(() => {});
    onTestFinished(() => warn.mockRestore());
    const scenario = relay([update('a', 'paid', 0), update('a', 'shipped', 1)], inTurn);
    expect(await findingsOf(scenario, { topics, faults: ['reorder'], only: { operation: 'Fetch' } })).toEqual([]);
    expect(warn).toHaveBeenCalledWith(
      expect.stringContaining('The order of {key="a"} in topic status is not compared'),
    );
  });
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

test('a good record that is set aside in an outage is not said to be swallowed', async () => {
  const scenario = billing((send, order) => send('invoices', { order }).catch(() => send('dead', { order })));
  const more = { topics: { ...options.topics, dead: {} }, faults: ['outage'], only: { operation: 'Produce' } };
  const { report } = await explore(scenario, { ...more, expect: 'at-least-once' }).catch((error) => error);
  expect(report.findings).toMatchObject([
    { id: expect.stringMatching(/^dead-lettered/), summary: expect.stringContaining('goes to topic dead instead, if') },
  ]);
});

test('ignore needs expect', async () => {
  await expect(explore(billing(stamped), { ignore: ['invoices'] })).rejects.toThrow('Invalid option "expect"');
});

test('a scenario that fails only while its effects are learnt does not pass', async () => {
  let runs = 0;
  const scenario = (kafka) => (++runs === 1 ? Promise.reject(new Error('not yet')) : billing(stamped)(kafka));
  await expect(explore(scenario, { ...options, expect: 'exactly-once' })).rejects.toThrow('with no fault at all');
});
