import { describe, expect, test } from 'vitest';
import { ORDER_BODY, register, request } from '../registry/support/http.js';
import { field, ORDER, record } from '../registry/support/rest.js';
import { cluster } from './support/cluster.js';

async function setUp() {
  const kafka = await cluster();
  const registry = await kafka.schemaRegistry();
  return { kafka, registry, url: registry.url };
}

describe('on loopback', () => {
  // First in its file, since Node compiles the HTTP parser of fetch on first use, where no process can see it.
  test('processes that share fetch lose no cluster time to it, nor to a crash of the other', async () => {
    const { kafka, registry, url } = await setUp();
    const start = kafka.clock.now();
    registry.onResponse('list', { process: 'victim', skip: 1 }).crash();
    async function app() {
      setInterval(() => {}, 1000);
      for (let count = 0; count < 5; count++) await (await fetch(`${url}/subjects`)).json();
      return Date.now() - start;
    }
    kafka.run(app, { name: 'victim' });
    expect(await kafka.run(app).result()).toBeLessThan(100);
    expect(await (await fetch(`${url}/subjects`)).json()).toEqual([]);
    expect(kafka.history().filter(({ type, process }) => type === 'registry' && process === 'app')).toHaveLength(5);
    await kafka.stop();
  });

  test('it is one registry for the same options, and closes with the cluster', async () => {
    const { kafka, registry, url } = await setUp();
    expect(url).toMatch(/^http:\/\/127\.0\.0\.1:\d+$/);
    expect(await kafka.schemaRegistry({ port: 0 })).toBe(registry);
    await expect(kafka.schemaRegistry({ port: Number(new URL(url).port) })).rejects.toThrow(
      /options\.port.*EADDRINUSE/,
    );
    expect((await register(url)).status).toBe(200);
    const closed = request(`${url}/subjects`).catch(() => {});
    registry.onRequest('list').hold();
    await kafka.until(() => kafka.history().some(({ type }) => type === 'fault'));
    await kafka.stop();
    expect(await closed).toBeUndefined();
    await expect(kafka.schemaRegistry()).rejects.toThrow('The cluster has stopped');
  });

  test.for([
    [{}, 200, 'application/vnd.schemaregistry.v1+json'],
    [{ accept: 'application/json, */*', 'content-type': 'application/json; charset=utf-8' }, 200, 'application/json'],
    [{ accept: 'text/html' }, 406],
    [{ 'content-type': 'application/x-www-form-urlencoded' }, 415],
    [{ origin: 'https://page.example' }, 403],
    [{ 'sec-fetch-site': 'cross-site' }, 403],
    [{ host: 'page.example:8081' }, 403],
    [{ host: 'schema-registry:8081' }, 200],
  ])('the headers %j get %i', async ([headers, status, type = expect.stringContaining('json')]) => {
    const { registry, url } = await setUp();
    const answer = await request(`${url}/subjects/a/versions`, { method: 'POST', headers, body: ORDER_BODY });
    expect(answer).toMatchObject({ status, type });
    expect(await registry.subjects()).toEqual(status === 200 ? ['a'] : []);
  });

  test('a body that is too large or no JSON is refused', async () => {
    const { url } = await setUp();
    const post = async (body) => (await request(`${url}/subjects/a/versions`, { method: 'POST', body })).status;
    expect([await post(' '.repeat(9 * 2 ** 20)), await post('{'), await post(ORDER_BODY)]).toEqual([413, 400, 200]);
  });

  test('a client in real time is delayed until the test advances the clock', async () => {
    const { kafka, registry, url } = await setUp();
    const rule = registry.onRequest('register').delay('1h');
    const answer = register(url);
    await rule.reached();
    await kafka.clock.advance('59m');
    expect(await registry.subjects()).toEqual([]);
    await kafka.clock.advance('1m');
    expect((await answer).status).toBe(200);
  });

  test('a child process reaches it, and meets its rules', async () => {
    const { kafka, registry, url } = await setUp();
    await registry.register('a', ORDER);
    registry.onRequest('list').fail(503);
    const script = `const get = () => fetch(process.env.URL + '/subjects');
      get().then(async (first) => console.log(first.status, await (await get()).text()))`;
    const child = kafka.spawn(process.execPath, ['-e', script], { env: { URL: url } });
    expect((await child.result({ realTimeout: '60s' })).trim()).toBe('503 ["a"]');
  });
});

describe('the codec', () => {
  test('encodes with the latest or a given version, and decodes each record by its own', async () => {
    const { kafka, registry } = await setUp();
    const orders = kafka.topic('orders', { key: registry.codec('key'), value: registry.codec('value') });
    await registry.register('key', '"string"');
    await registry.register('value', ORDER);
    await orders.append({ key: 'a', value: { id: 'a' } });
    const next = record([field('id', 'string'), field('total', 'int', { default: 0 })]);
    expect(await registry.register('value', next)).toEqual({ id: 3, version: 2 });
    await orders.append([{ value: { id: 'b' } }, { key: 'a', value: null }]);
    expect(await orders.records()).toMatchObject([
      { key: 'a', value: { id: 'a' } },
      { key: null, value: { id: 'b', total: 0 } },
      { key: 'a', value: null },
    ]);
    expect(registry.codec('value', { version: 1 }).encode({ id: 'a' }).toString('hex')).toBe('00000000020261');
  });

  test('says what is wrong', async () => {
    const { registry } = await setUp();
    await registry.register('a', ORDER);
    const { encode, decode } = registry.codec('a');
    expect(() => encode({ id: 5 })).toThrow('does not fit schema 1 (version 1 of "a"): id must be "string", but is 5');
    expect(() => decode(Buffer.from('{"id":1}'))).toThrow('Expected the magic byte 0');
    expect(() => decode(Buffer.of(0, 0, 0, 0, 9))).toThrow('no schema with the id 9');
    expect(() => decode(Buffer.of(0, 0, 0, 0, 1, 8))).toThrow('The record does not fit schema 1');
    expect(() => registry.codec().encode({})).toThrow('give it a subject');
    expect(() => registry.codec('b').encode({})).toThrow('no subject "b". It has: a');
    expect(() => registry.codec('a', { version: 2 }).encode({})).toThrow('no version 2, only 1');
  });
});

test('bad arguments are refused', async () => {
  const { kafka, registry } = await setUp();
  await expect(kafka.schemaRegistry({ url: 'registry:8081' })).rejects.toThrow('a URL such as');
  await expect(kafka.schemaRegistry({ uri: '' })).rejects.toThrow('Use any of url, port, host');
  await expect(registry.register('a', ORDER, { type: 'avro' })).rejects.toThrow("one of 'JSON', 'PROTOBUF', 'AVRO'");
  await expect(registry.register('a', 'message Order {}')).rejects.toThrow("'PROTOBUF' for this schema");
  await expect(registry.setCompatibility('ANY')).rejects.toThrow("one of 'NONE'");
  expect(() => registry.onRequest('Produce')).toThrow("one of 'register'");
  expect(() => registry.onRequest('*', { topic: 'a' })).toThrow('any of subject, process');
  expect(() => registry.onRequest('*').fail(200)).toThrow('an HTTP status from 400 to 599');
  await kafka.stop();
});

test('a level that the test sets is the one that is checked', async () => {
  const { registry } = await setUp();
  await registry.register('a', '"int"');
  await expect(registry.register('a', '"string"')).rejects.toThrow(/incompatible.*TYPE_MISMATCH/);
  await registry.setCompatibility('NONE', 'a');
  expect(await registry.register('a', '"string"')).toEqual({ id: 2, version: 2 });
});

test('a rule that never fired fails the test, and shows what came close', async () => {
  const { kafka, registry, url } = await setUp();
  registry.onRequest('register', { subject: 'order-value' }).fail();
  await register(url);
  await expect(kafka.stop()).rejects.toThrow(
    "registry.onRequest('register', { subject: 'order-value' }).fail() never fired. These came close:\n" +
      "  POST /subjects/orders-value/versions: its subject is 'orders-value', not 'order-value'",
  );
});
