import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { readConfig } from '../../src/api/handles/arguments.js';
import { InvalidOptionError, startKafka } from '../../src/index.js';
import { cluster, kafkajs, keysOf, never } from './support/cluster.js';

async function occupiedPort() {
  const server = createServer((socket) => socket.end('not Kafka')).listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  return { server, port: server.address().port };
}

function dial(address) {
  const [host, port] = address.split(':');
  const socket = connect({ host, port: Number(port) });
  onTestFinished(() => void socket.destroy());
  return socket.resume();
}

describe('options', () => {
  test.for([
    [{ broker: 3 }, /options\.broker.*Use any of brokers, topics/],
    [{ brokers: 0 }, /"brokers".*whole number from 1 up, but got 0/],
    [{ brokers: '3' }, /"brokers".*but got '3'/],
    [{ topics: ['orders'] }, /"topics".*\{ orders: \{ partitions: 3 \} \}/],
    [{ topics: { orders: { replicas: 2 } } }, /"topics\.orders\.replicas".*brokers: 2/],
    [{ topics: { orders: { partition: 2 } } }, /"topics\.orders\.partition".*Use any of partitions/],
    [{ topics: { orders: 3 } }, /"topics\.orders".*an object/],
    [{ config: { 'num.partition': 3 } }, /Did you mean "num\.partitions"/],
    [{ config: { 'num.partitions': 'many' } }, /num\.partitions/],
    [{ config: { 'num.partitions': null } }, /"config\.num\.partitions".*a string, a number or a boolean/],
    [{ config: { 'max.connections': 2 } }, /would do nothing/],
    [{ config: { 'transaction.version': 1 } }, /is a feature. Put it in the option "features"/],
    [{ racks: ['a', 'b'] }, /"racks".*one for each broker/],
    [{ features: { 'transaction.version': 3 } }, /a level from 0 to 2/],
    [{ port: 70000 }, /"port".*from 1 to 65535/],
    [{ addresses: ['kafka'] }, /"addresses".*host:port/],
    [{ seed: 0.5 }, /"seed".*a whole number/],
    [{ now: new Date('never') }, /"now".*a Date/],
    [{ clock: 'fake' }, /"clock".*'manual', 'real'/],
    [{ target: 'docker' }, /"target".*'container'/],
    [null, /"options".*an object/],
  ])('%j is refused', async ([options, message]) => {
    const error = await startKafka(options).catch((thrown) => thrown);
    expect(error).toBeInstanceOf(InvalidOptionError);
    expect(error.message).toMatch(message);
  });

  test('a bad KAFKA_DOUBLE_TARGET is named', async () => {
    vi.stubEnv('KAFKA_DOUBLE_TARGET', 'jmv');
    onTestFinished(() => void vi.unstubAllEnvs());
    await expect(startKafka()).rejects.toThrow(/"KAFKA_DOUBLE_TARGET".*but got 'jmv'/);
  });

  test('a port in use is named, and a free one is taken', async () => {
    const { server, port } = await occupiedPort();
    await expect(startKafka({ port })).rejects.toThrow(`127.0.0.1:${port} is in use`);
    await new Promise((resolve) => server.close(resolve));
    expect((await cluster({ port })).brokers).toEqual([`127.0.0.1:${port}`]);
  });

  test('a target address where something else answers is explained', async () => {
    const { port } = await occupiedPort();
    await expect(startKafka({ target: `127.0.0.1:${port}` })).rejects.toThrow(/No Kafka broker answers.*127\.0\.0\.1/);
  });
});

describe('a target address', () => {
  test('is used as it is, behind the same faults', async () => {
    const other = await cluster({ brokers: 2, clock: 'real', config: { 'num.partitions': 2 } });
    const kafka = await cluster({ target: other.brokers[0], config: { 'num.partitions': 2 }, topics: { orders: {} } });
    const rule = kafka.onResponse('Produce').crash();
    kafka.run(async ({ brokers }) => {
      const producer = kafkajs(brokers).producer();
      await producer.connect();
      await producer.send({ topic: 'orders', messages: [{ key: 'a', value: '' }] });
    });
    await rule.reached();
    expect(await keysOf(other.topic('orders'))).toEqual(['a']);
    await expect(kafka.broker(1).crash()).rejects.toThrow('not possible on the external target');
  });

  test.for([
    [{ brokers: 3 }, 'it has 1'],
    [{ config: { 'num.partitions': 5 } }, 'it has 1'],
    [{ now: 0 }, 'its time is real'],
  ])('cannot be made to have %j', async ([options, message]) => {
    const other = await cluster({ clock: 'real' });
    const error = await startKafka({ ...options, target: other.brokers[0] }).catch((thrown) => thrown);
    expect(error).toMatchObject({ name: 'UnsupportedOnTargetError', message: expect.stringContaining(message) });
  });
});

describe('over TCP', () => {
  test.for([
    ['oversized', Buffer.from([0x7f, 0xff, 0xff, 0xff, 0]), /claims 2147483647 bytes/],
    ['malformed', Buffer.from([0, 0, 0, 4, 0x03, 0xe7, 0, 0]), /No API has the key 999/],
  ])('a frame that is %s closes its connection, and the history says why', async ([, bytes, reason]) => {
    const kafka = await cluster();
    const socket = dial(kafka.brokers[0]);
    socket.write(bytes);
    await once(socket, 'close');
    expect(kafka.history().at(-1)).toMatchObject({ change: 'cut', reason: expect.stringMatching(reason) });
    await kafka.topic('orders').append({ value: 'still served' });
  });
});

describe('stop', () => {
  test('cuts off and lists the clients that are still connected', async () => {
    const kafka = await startKafka();
    await kafkajs(kafka.brokers, { clientId: 'forgotten' }).producer().connect();
    await kafka.stop();
    expect(kafka.history().at(-1)).toMatchObject({ type: 'connection', change: 'cut', clientId: 'forgotten' });
    await expect(once(dial(kafka.brokers[0]), 'connect')).rejects.toThrow('ECONNREFUSED');
  });

  test('rejects on a rule that never fired, once', async () => {
    const kafka = await startKafka();
    kafka.onRequest('Produce').drop();
    await expect(kafka.stop()).rejects.toThrow(/onRequest\('Produce'\)\.drop\(\)/);
    await kafka.stop();
  });

  test('reports everything that is wrong', async () => {
    const kafka = await startKafka();
    kafka.onPoint('paid').crash();
    kafka.run(() => Promise.reject(new Error('no database')));
    await kafka.clock.advance(1);
    await expect(kafka.stop()).rejects.toThrow(/no database[\s\S]*onPoint\('paid'\)/);
  });

  test('ends the waits that are under way, and refuses new work', async () => {
    const kafka = await startKafka();
    const waiting = expect(kafka.wait(never())).rejects.toThrow(
      /stopped during the wait for the promise given to wait.*"await" missing/,
    );
    await kafka[Symbol.asyncDispose]();
    await waiting;
    await expect(kafka.clock.advance(1)).rejects.toThrow('The cluster has stopped');
    await expect(kafka.topic('orders').records()).rejects.toThrow('The cluster has stopped');
    expect(() => kafka.run(() => {})).toThrow('the cluster has stopped');
  });
});

test('the largest long is taken as a parser of JSON gives it', async () => {
  const config = JSON.parse('{"max.compaction.lag.ms": 9223372036854775807, "retention.ms": 9223372036854775807}');
  expect(Object.values(readConfig(config))).toEqual(['9223372036854775807', '9223372036854775807']);
  await (await startKafka({ topics: { orders: { config } } })).stop();
});
