import http from 'node:http';
import { describe, expect, test } from 'vitest';
import { envWithRelays, withRelays } from '../../../src/sim/children/relayed-addresses.js';
import { cluster, keysOf } from '../../api/support/cluster.js';
import { listening } from '../../api/support/servers.js';

const node = (kafka, program, options) => kafka.spawn(process.execPath, ['-e', program], options);
const POST = `const post = (url) => fetch(url + '/charges', { method: 'POST', signal: AbortSignal.timeout(30_000) });`;

/** It answers with the Host header, a moment later. */
async function provider() {
  const requests = [];
  const server = http.createServer((request, response) => {
    requests.push(request.url);
    setTimeout(() => response.end(request.headers.host), 50);
  });
  await listening(server);
  return { requests, host: `127.0.0.1:${server.address().port}` };
}

describe.for(['on', 'off'])("with the clock %s, a child's call to an address in its environment", (clock) => {
  const start = (kafka, host) =>
    node(kafka, `${POST} post(process.env.PAY_URL).then(async (one) => console.log(one.status, await one.text()))`, {
      env: { PAY_URL: `http://${host}`, KAFKA_DOUBLE_CHILD_CLOCK: clock },
    });

  test('arrives as it was meant, and is in the history', async () => {
    const [kafka, { host }] = [await cluster(), await provider()];
    expect(await start(kafka, host).result()).toBe(`200 ${host}\n`);
    expect(kafka.history()).toContainEqual(expect.objectContaining({ label: 'POST /charges', change: 'answered' }));
  });

  test('meets rules', async () => {
    const [kafka, { host, requests }] = [await cluster(), await provider()];
    kafka.onRequest('http', { method: 'POST' }).crash();
    expect(await start(kafka, host).exited()).toBeNull();
    expect(requests).toEqual([]);
  });
});

describe.runIf(process.platform === 'linux')('a child with the library', () => {
  test('has its calls to a hard-coded address seen, and is not outrun by their timeouts', async () => {
    const [kafka, { host }] = [await cluster(), await provider()];
    kafka.onRequest('http', { method: 'POST' }).fail(503);
    const url = `'http://${host}'`;
    const child = node(
      kafka,
      `${POST} post(${url}).then(async (one) => console.log(one.status, (await post(${url})).status))`,
    );
    expect(await child.result()).toBe('503 200\n');
  });

  test('is refused where nothing listens', async () => {
    const server = http.createServer();
    await listening(server);
    const { port } = server.address();
    server.close();
    const program = `require('net').connect(${port}, '127.0.0.1').on('error', ({ code }) => console.log(code))`;
    expect(await node(await cluster(), program).result()).toBe('ECONNREFUSED\n');
  });

  test('finds the cluster at a hard-coded address', async () => {
    const kafka = await cluster({ topics: { orders: {} }, addresses: ['localhost:19092'] });
    const program = `const producer = new (require('kafkajs').Kafka)({ brokers: ['localhost:19092'], logLevel: 0 }).producer();
      producer.connect().then(() => producer.send({ topic: 'orders', messages: [{ key: 'a', value: '' }] })).then(() => process.exit())`;
    await node(kafka, program, { name: 'shop' }).result();
    expect(await keysOf(kafka.topic('orders'))).toEqual(['a']);
    expect(kafka.history()).toContainEqual(expect.objectContaining({ api: 'Produce', process: 'shop' }));
  });

  test('has its port to itself, and answers fetch', async () => {
    const [kafka, { host }] = [await cluster(), await provider()];
    const serving = (name) =>
      node(
        kafka,
        `require('http').createServer((_, r) => setTimeout(() => r.end('${name}'), 50_000)).listen(${host.split(':')[1]}, '127.0.0.1')`,
      );
    const children = [serving('one'), serving('two')];
    const answers = await Promise.all(children.map(async (child) => (await child.fetch('/')).text()));
    expect(answers).toEqual(['one', 'two']);
  });
});

describe('an address', () => {
  const reroute = async ({ port }) => (port === 1 ? undefined : port + 1);

  test.for([
    ['postgres://ann:pw@db/shop?x=1', 'postgres://ann:pw@127.0.0.1:5433/shop?x=1'],
    ['postgresql+psycopg://db:6000/shop', 'postgresql+psycopg://127.0.0.1:6001/shop'],
    ['--db=jdbc:mysql://db/shop', '--db=jdbc:mysql://127.0.0.1:3307/shop'],
    ['kafka:9092,other:1', '127.0.0.1:9093,other:1'],
  ])('is replaced in %s', async ([text, expected]) => {
    expect(await withRelays(text, reroute)).toBe(expected);
  });

  test.for([
    'https://pay.test',
    'postgres://db/shop?sslmode=verify-full',
    'mongodb+srv://db/shop',
    'listen({port:9092})',
    "fetch('http://pay.test')",
  ])('is left alone in %s', async (text) => {
    expect(await withRelays(text, reroute)).toBe(text);
  });

  test('is replaced in a pair of variables, in either order', async () => {
    const env = { PGPORT: '5432', PGHOST: 'localhost', REDIS_HOST: 'localhost', REDIS_PORT: '6379', PORT: '80' };
    expect(await envWithRelays(env, reroute)).toEqual({
      ...{ PGHOST: '127.0.0.1', PGPORT: '5433', REDIS_HOST: '127.0.0.1', REDIS_PORT: '6380', PORT: '80' },
    });
  });
});
