import Module from 'node:module';
import { SchemaRegistry } from '@kafkajs/confluent-schema-registry';
import nock from 'nock';
import { beforeEach, describe, expect, onTestFinished, test, vi } from 'vitest';
import { matchers } from '../../matchers/index.js';
import { crashPoint, explore } from '../../src/index.js';
import { register, request } from '../registry/support/http.js';
import { ORDER } from '../registry/support/rest.js';
import { cluster, kafkajs } from './support/cluster.js';

expect.extend(matchers);
const START = Date.UTC(2030, 0, 1);
const HARD_CODED = 'http://schema-registry.test:8081';

/** Decodes each order, and writes it as an invoice. */
const billing =
  (host) =>
  async ({ brokers }) => {
    const registry = new SchemaRegistry({ host });
    const { id } = await registry.register(
      { type: 'AVRO', schema: JSON.stringify({ ...ORDER, name: 'Invoice' }) },
      { subject: 'invoices-value' },
    );
    const client = kafkajs(brokers);
    const [producer, consumer] = [client.producer(), client.consumer({ groupId: 'billing' })];
    await Promise.all([producer.connect(), consumer.connect()]);
    await consumer.subscribe({ topics: ['orders'], fromBeginning: true });
    await consumer.run({
      async eachMessage({ message }) {
        const value = await registry.encode(id, await registry.decode(message.value));
        await producer.send({ topic: 'invoices', messages: [{ key: message.key, value }] });
      },
    });
  };

async function bill(kafka, registry) {
  await registry.register('orders-value', ORDER);
  const [orders, invoices] = [
    kafka.topic('orders', { value: registry.codec('orders-value') }),
    kafka.topic('invoices', { value: registry.codec() }),
  ];
  await orders.append({ key: 'a', value: { id: 'a' } });
  kafka.run(billing(registry.url), { name: 'billing' });
  await expect(invoices).toContainRecords([{ value: { id: 'a' } }]);
}

describe.for([
  ['on loopback', {}, false],
  ['on loopback, with nock active', {}, true],
  ['at a hard-coded URL', { url: HARD_CODED }, true],
])('a simulated process, with the registry %s', ([, options, hasNock]) => {
  beforeEach(() => {
    if (nock.isActive() !== hasNock) nock[hasNock ? 'activate' : 'restore']();
  });

  async function setUp() {
    const kafka = await cluster({ now: START });
    const registry = await kafka.schemaRegistry(options);
    return { kafka, registry, url: registry.url };
  }

  test('retries a failure in cluster time, the same way in every run', async () => {
    async function run() {
      const { kafka, registry } = await setUp();
      const rule = registry.onRequest('getSchema', { subject: 'orders-value', process: 'billing', times: 2 }).fail(503);
      await bill(kafka, registry);
      expect(rule.requests).toMatchObject([{ id: 1 }, { id: 1 }]);
      expect(kafka.timeline()).toMatch(/billing.*schema registry GET \/schemas\/ids\/1: 503/);
      const history = kafka.history();
      await kafka.stop();
      return history;
    }
    expect(await run()).toEqual(await run());
  });

  test('is explored exhaustively', async () => {
    const report = await explore(
      async (kafka) => {
        const registry = await kafka.schemaRegistry(options);
        const { id } = await registry.register('orders-value', ORDER);
        kafka.run(async () => {
          const value = await new SchemaRegistry({ host: registry.url }).encode(id, { id: 'a' });
          await crashPoint('encoded');
          await register(registry.url, `copy-${value.length}`);
          await crashPoint('registered');
        });
        await kafka.until(async () => (await registry.subjects()).includes('copy-7'));
        await kafka.settle();
      },
      { faults: ['crash'] },
    );
    expect(report).toMatchObject({ exhaustive: true, failures: [] });
    expect(report.runs).toBeGreaterThanOrEqual(3);
  });

  test.for([
    ['http', async (url) => (await request(url)).status],
    ['fetch', async (url) => (await fetch(url)).status],
  ])("is delayed on the cluster's clock, with %s", async ([, get]) => {
    const { kafka, registry, url } = await setUp();
    registry.onResponse('list').delay('2m');
    const app = kafka.run(async () => [await get(`${url}/subjects`), Math.floor((Date.now() - START) / 1000)]);
    expect(await app.result()).toEqual([200, 120]);
    await app.restart();
    expect(await app.result()).toEqual([200, 120]);
  });

  test.for([
    ['http', (url, signal) => request(url, { signal })],
    ['fetch', (url, signal) => fetch(url, { signal })],
  ])('can give up on a stall and exit, with %s', async ([, get]) => {
    const { kafka, registry, url } = await setUp();
    const rule = registry.onRequest('list').hold();
    const app = kafka.run(() => get(`${url}/subjects`, AbortSignal.timeout(30_000)).catch(() => Date.now() - START));
    expect(await app.result()).toBe(30_000);
    // nock does not tell that a client has gone.
    if (options.url) await rule.release();
    expect(await app.exited()).toBe(0);
    await kafka.clock.advance(10);
    const next = kafka.run(() => Promise.all([1, 2, 3].map(async () => (await get(`${url}/subjects`)).status)));
    expect(await next.result()).toEqual([200, 200, 200]);
  });

  test('is held, and hears nothing while it is paused', async () => {
    const { kafka, registry, url } = await setUp();
    const rule = registry.onRequest('register').hold();
    let answer;
    const app = kafka.run(() => void register(url).then((got) => (answer = got)));
    await rule.reached();
    await app.pause();
    await rule.release({ fail: 50002 });
    await kafka.clock.advance('1s');
    expect(answer).toBeUndefined();
    await app.resume();
    expect(await app.exited()).toBe(0);
    expect([answer.status, JSON.parse(answer.text).error_code, await registry.subjects()]).toEqual([500, 50002, []]);
  });

  test.for([
    ['onRequest', []],
    ['onResponse', ['orders-value']],
  ])('is crashed or cut off %s', async ([phase, subjects]) => {
    const { kafka, registry, url } = await setUp();
    const heard = [];
    registry[phase]('register').crash();
    registry[phase]('register').disconnect();
    const app = kafka.run(() => register(url).catch(({ code }) => heard.push(code)));
    expect(await app.exited()).toBe(null);
    await app.restart();
    await app.result();
    expect([heard, await registry.subjects()]).toEqual([['ECONNRESET'], subjects]);
  });
});

describe('at a hard-coded URL', () => {
  test.for([
    ['is not installed', './not-installed'],
    ['is no function, as version 15 is not', 'node:os'],
  ])('it says so where nock %s', async ([, found]) => {
    const load = Module._load;
    const spy = vi
      .spyOn(Module, '_load')
      .mockImplementation((name, ...rest) => load(name === 'nock' ? found : name, ...rest));
    onTestFinished(() => spy.mockRestore());
    await expect((await cluster()).schemaRegistry({ url: HARD_CODED })).rejects.toThrow(
      'npm install --save-dev nock@14',
    );
  });

  test("it leaves the user's interceptors alone, and takes its own away", async () => {
    if (!nock.isActive()) nock.activate();
    nock.disableNetConnect();
    onTestFinished(() => {
      nock.cleanAll();
      nock.enableNetConnect();
    });
    const kafka = await cluster();
    const { url } = await kafka.schemaRegistry({ url: 'https://gateway.test/registry' });
    expect(nock.isDone()).toBe(true);
    nock('https://gateway.test').get('/subjects').reply(418).get('/registry/health').reply(204);
    const status = async (to, init) => (await fetch(to, init)).status;
    const broken = { method: 'PUT', body: '{', headers: { 'content-type': 'application/json' } };
    expect([
      await status(`${url}/subjects`),
      await status(`${url}/config`, broken),
      await status(`${url}/health`),
    ]).toEqual([200, 400, 204]);
    await expect((await cluster()).schemaRegistry({ url })).rejects.toThrow('another schema registry answers at');

    await kafka.stop();
    expect(nock.activeMocks()).toEqual(['GET https://gateway.test:443/subjects']);
    await expect(fetch(`${url}/subjects`)).rejects.toThrow();
    expect(await status('https://gateway.test/subjects')).toBe(418);
  });

  test('it is the same registry on loopback, and leaves nock as it found it', async () => {
    nock.restore();
    const kafka = await cluster();
    const { url, directUrl } = await kafka.schemaRegistry({ url: HARD_CODED });
    await register(url);
    expect((await request(`${directUrl}/subjects`)).text).toBe('["orders-value"]');
    await kafka.stop();
    expect(nock.isActive()).toBe(false);
  });
});
