import axios from 'axios';
import nock from 'nock';
import sinon from 'sinon';
import { afterEach, describe, expect, test, vi } from 'vitest';
import '../../matchers/runners/vitest.mjs';
import { explore } from '../../src/index.js';
import { cluster, kafkajs } from '../api/support/cluster.js';
import { callsIn, settled } from './support/calls.js';

const TOPICS = { orders: {} };

afterEach(() => nock.cleanAll());

const consuming =
  (handle) =>
  async ({ brokers }) => {
    const consumer = kafkajs(brokers).consumer({ groupId: 'app' });
    await consumer.subscribe({ topic: 'orders', fromBeginning: true });
    await consumer.run({ eachMessage: async ({ message }) => handle(String(message.key)) });
  };

describe.for([
  ['fetch', async () => (await fetch('https://pay.test/charges', { method: 'POST' })).status],
  [
    'axios',
    async () => (await axios.post('https://pay.test/charges', {}, { validateStatus: null, proxy: false })).status,
  ],
])('a request by %s that nock answers', ([, post]) => {
  test.for([
    ['onRequest', (fault) => fault.fail(503), 503, 1],
    ['onResponse', (fault) => fault.fail(504), 504, 2],
    ['onResponse', (fault) => fault.disconnect(), 'failed: ECONNRESET', 2],
  ])('meets a rule %s: %#', async ([phase, strike, first, charges]) => {
    const [kafka, reply] = [await cluster(), vi.fn(() => [201])];
    nock('https://pay.test').persist().post('/charges').reply(reply);
    strike(kafka[phase]('http', { host: 'pay.test' }));
    expect(await kafka.run(async () => [await settled(post()), await post()]).result()).toEqual([first, 201]);
    expect([reply.mock.calls.length, callsIn(kafka).at(-1)]).toEqual([charges, 'POST /charges -> 201']);
  });
});

test("a request to the cluster's schema registry is a point, and meets a rule on HTTP", async () => {
  const scenario = async (kafka) => {
    const registry = await kafka.schemaRegistry();
    kafka.onRequest('http', { path: '/subjects' }).fail(503).remove();
    expect(
      await kafka.run(async () => (await fetch(`${registry.url}/subjects`)).status, { name: 'app' }).result(),
    ).toBe(200);
  };
  await expect(explore(scenario, { faults: ['error'] })).rejects.toThrow("app's GET /subjects was refused with 503");
  const kafka = await cluster();
  const { url } = await kafka.schemaRegistry();
  kafka.onRequest('http', { path: '/subjects' }).fail(429);
  expect(await kafka.run(async () => (await fetch(`${url}/subjects`)).status).result()).toBe(429);
});

describe.for([
  ['sinon', () => sinon.spy()],
  ['Vitest', () => vi.fn()],
])('a spy of %s that is a sink', ([, makeSpy]) => {
  const scenario = (handler, matcher) => async (kafka) => {
    const [done, spy] = [new Set(), makeSpy()];
    await kafka.topic('orders').append(['a', 'b'].map((key) => ({ key, value: key })));
    kafka.run(consuming(handler(done, spy)), { name: 'app' });
    await expect(kafka.topic('orders'))[matcher](spy);
  };

  test('is a point before its call', async () => {
    const markFirst = (done, spy) => (key) => done.has(key) || (done.add(key) && spy(key));
    await expect(explore(scenario(markFirst, 'toBeDeliveredAtLeastOnce'), { topics: TOPICS })).rejects.toThrow(
      /app crashed .*before the call of the sink spy[\s\S]*Never delivered/,
    );
  });

  test('is a point after its call, whose token replays', async () => {
    const markLast = (done, spy) => (key) => {
      if (!done.has(key)) spy(key);
      done.add(key);
    };
    const exploring = scenario(markLast, 'toBeDeliveredExactlyOnce');
    const { report } = await explore(exploring, { topics: TOPICS }).catch((error) => error);
    await expect(explore(exploring, { topics: TOPICS, replay: report.failures[0].replay })).rejects.toThrow(
      /once the call of the sink spy was applied[\s\S]*more than once/,
    );
  });

  test('blames no sound app, even one that catches and calls again', async () => {
    const insist = (_done, spy) => async (key) => {
      for (;;)
        if (
          await (async () => spy(key))().then(
            () => true,
            () => false,
          )
        )
          return;
    };
    const report = await explore(scenario(insist, 'toBeDeliveredAtLeastOnce'), {
      topics: TOPICS,
      faults: ['crash'],
    });
    expect(report).toMatchObject({ exhaustive: true, deterministic: true });
  });
});

test.for([
  ['sinon', (save) => sinon.spy(save)],
  ['Vitest', (save) => vi.fn(save)],
])('what a spy of %s does is part of its call, so an app that looks first is not blamed', async ([, spyOn]) => {
  const scenario = async (kafka) => {
    const rows = new Set();
    const save = spyOn((key) => rows.add(key));
    await kafka.topic('orders').append({ key: 'a', value: 1 });
    kafka.run(consuming((key) => rows.has(key) || save(key)));
    await expect(kafka.topic('orders')).toBeDeliveredExactlyOnce(save);
  };
  expect(await explore(scenario, { topics: TOPICS, faults: ['crash'] })).toMatchObject({ exhaustive: true });
});
