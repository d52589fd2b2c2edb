import { once } from 'node:events';
import { createServer } from 'node:net';
import kafkajs from 'kafkajs';
import { afterAll, describe, expect } from 'vitest';
import { stableVersions } from '../../src/kafka/protocol/apis.js';
import { errorName } from '../support/raw-client.js';
import { loginOf, signIn } from '../support/raw-sasl.js';
import { testOnOwnCluster } from '../support/test.js';

const SESSION_MS = 2000;
const IDLE_MS = 4000;

/** What is at the wrong address: something that is no broker. */
const stranger = createServer((socket) => socket.destroy()).listen(0, '127.0.0.1');
await once(stranger, 'listening');
afterAll(() => void stranger.close());

const test = testOnOwnCluster({
  security: {
    users: { alice: 'secret' },
    listeners: {
      SASL_PLAINTEXT: {},
      MISLEADING: { protocol: 'PLAINTEXT', advertise: `127.0.0.1:${stranger.address().port}` },
    },
  },
  config: { 'connections.max.reauth.ms': SESSION_MS, 'connections.max.idle.ms': IDLE_MS },
});

const client = (settings) =>
  new kafkajs.Kafka({ ...settings.kafkajs, ...settings.more, logLevel: kafkajs.logLevel.NOTHING });

describe('with a wrong advertised address', () => {
  test('bootstrap works, and everything after it fails', async ({ kafka, name }) => {
    const topic = await kafka.createTopic(name('orders'));
    const app = kafka.run(async ({ clientSettings }) => {
      const more = { retry: { retries: 1, initialRetryTime: 10 } };
      const producer = client({ ...clientSettings({ listener: 'MISLEADING' }), more }).producer();
      await producer.connect();
      return producer.send({ topic: topic.name, messages: [{ value: 'a' }] }).catch((error) => error);
    });
    let failure = await app.result();
    while (failure.cause) failure = failure.cause;
    expect(failure).toMatchObject({ broker: `127.0.0.1:${stranger.address().port}` });
    await app.crash();
    const answered = kafka.history().filter(({ type, process }) => type === 'response' && process === app.name);
    expect(new Set(answered.map(({ api }) => api))).toEqual(new Set(['ApiVersions', 'Metadata']));
    expect(await topic.records()).toEqual([]);
  });
});

describe('connections.max.reauth.ms', () => {
  test('limits every session', async ({ kafka, raw }) => {
    const connection = await raw.dial();
    const login = await loginOf(kafka.clientSettings().kafkajs.sasl);
    expect(await signIn(connection, login)).toMatchObject({ errorCode: 0, sessionLifetimeMs: SESSION_MS });
    await kafka.clock.advance(SESSION_MS + 100);
    await expect(connection.call('Metadata', { topics: [] })).rejects.toThrow('The connection closed');
  });

  test('makes kafkajs authenticate again on the same connection', async ({ kafka, name }) => {
    const topic = await kafka.createTopic(name('orders'));
    const app = kafka.run(async ({ clientSettings }) => {
      const producer = client({ ...clientSettings(), more: { reauthenticationThreshold: 800 } }).producer();
      await producer.connect();
      await producer.send({ topic: topic.name, messages: [{ value: 'a' }] });
      await new Promise((resolve) => setTimeout(resolve, SESSION_MS + 100));
      await producer.send({ topic: topic.name, messages: [{ value: 'b' }] });
      await producer.disconnect();
    });
    await app.result();
    const requests = kafka.history().filter(({ type, process }) => type === 'request' && process === app.name);
    const { connection } = requests.find(({ api }) => api === 'Produce');
    const apis = requests.filter((request) => request.connection === connection).map(({ api }) => api);
    expect(apis.join(' ')).toMatch(/SaslAuthenticate .*Produce .*SaslHandshake SaslAuthenticate .*Produce/);
  });
});

describe('connections.max.idle.ms', () => {
  test('closes a connection that says nothing, and no other', async ({ kafka, raw }) => {
    const plain = raw.as({ listener: 'MISLEADING' });
    const [idle, busy] = [await plain.connect(), await plain.connect()];
    const before = kafka.clock.now();
    await idle.call('ApiVersions', {}, 0);
    await raw.retry(async () => (await busy.call('ApiVersions', {}, 0)) && !idle.isOpen);
    expect(kafka.clock.now() - before).toBeGreaterThanOrEqual(IDLE_MS);
    expect(await busy.call('ApiVersions', {}, 0)).toMatchObject({ errorCode: 0 });
  });
});

describe('without delegation.token.secret.key', () => {
  test.for(['Create', 'Renew', 'Expire', 'Describe'])('%sDelegationToken is disabled', async (verb, { raw }) => {
    const [oldest, newest] = stableVersions(`${verb}DelegationToken`);
    for (let version = oldest; version <= newest; version++) {
      const { errorCode } = await (await raw.connect()).call(`${verb}DelegationToken`, {}, version);
      expect(errorName(errorCode)).toBe('DELEGATION_TOKEN_AUTH_DISABLED');
    }
  });
});
