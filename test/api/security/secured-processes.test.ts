import { once } from 'node:events';
import { connect as connectPlain } from 'node:net';
import { connect } from 'node:tls';
import { describe, expect, test } from 'vitest';
import { foreignCertificate } from '../../../specs/support/foreign-certificate.js';
import { RawClient } from '../../../specs/support/raw-client.js';
import { SCRAM, saltPassword, signIn } from '../../../specs/support/raw-sasl.js';
import { explore } from '../../../src/explore/explore.js';
import { cluster, kafkajs, keysOf } from '../support/cluster.js';

const SECURITY = {
  tls: { clientAuth: 'required' },
  users: { alice: 'hunter2' },
  mechanisms: ['SCRAM-SHA-256', 'PLAIN'],
};
const OPTIONS = { security: SECURITY, now: 1e12, topics: { orders: {}, invoices: {} } };

async function copy({ brokers, clientSettings }) {
  const client = kafkajs(brokers, clientSettings().kafkajs);
  const [producer, consumer] = [client.producer(), client.consumer({ groupId: 'billing' })];
  await Promise.all([producer.connect(), consumer.connect()]);
  await consumer.subscribe({ topics: ['orders'], fromBeginning: true });
  await consumer.run({ eachMessage: ({ message }) => producer.send({ topic: 'invoices', messages: [message] }) });
}

const at = (address) => ({ host: address.split(':')[0], port: Number(address.split(':')[1]) });
const reasons = (kafka) => kafka.history().flatMap(({ type, reason }) => (type === 'connection' && reason) || []);

describe('an app behind TLS and SASL', () => {
  async function crashAndRecover() {
    const kafka = await cluster(OPTIONS);
    const app = kafka.run(copy);
    await kafka.group('billing').ready();
    await app.crash();
    await kafka.topic('orders').append({ key: 'a', value: 1 });
    await app.restart();
    await kafka.until(async () => (await keysOf(kafka.topic('invoices'))).length === 1);
    return kafka.history();
  }

  test('stays on virtual time, and has the same history every time', async () => {
    const [first, second] = [await crashAndRecover(), await crashAndRecover()];
    expect(first.at(-1).time - OPTIONS.now).toBeGreaterThan(25_000);
    expect(second).toEqual(first);
  });

  test('can be explored', async () => {
    const report = await explore(async (kafka) => {
      await kafka
        .run(async ({ brokers, clientSettings }) => {
          const producer = kafkajs(brokers, clientSettings().kafkajs).producer();
          await producer.connect();
          await producer.send({ topic: 'orders', messages: [{ value: 'a' }] });
          await producer.disconnect();
        })
        .exited();
      expect((await kafka.topic('orders').records()).length).toBeGreaterThan(0);
    }, OPTIONS);
    expect(report).toMatchObject({ exhaustive: true, failures: [] });
    expect(report.runs).toBeGreaterThan(2);
  });

  test('reaches the cluster at a hard-coded address, unless the certificate is to have other names', async () => {
    const kafka = await cluster({
      security: { tls: { hosts: ['kafka.internal'] } },
      addresses: ['kafka.internal:9093'],
    });
    const dial = (host, port) =>
      kafka.run(async ({ clientSettings }) => {
        const socket = connect({ host, port, servername: host, ...clientSettings().kafkajs.ssl });
        await once(socket, 'secureConnect');
        const facts = [socket.authorized, socket.getProtocol(), socket.getPeerCertificate().subject.CN];
        await once(socket.destroy(), 'close');
        return facts;
      });
    expect(await dial('kafka.internal', 9093).result()).toEqual([true, 'TLSv1.3', 'kafka-double broker']);
    await expect(dial('kafka', 9092).result()).rejects.toMatchObject({ code: 'ERR_TLS_CERT_ALTNAME_INVALID' });
  });

  test('is refused by a broker that is down, and hung up on without TLS', async () => {
    const kafka = await cluster({ security: { tls: true } });
    await kafka.run(({ brokers }) => once(connectPlain(at(brokers[0])).end('hello').resume(), 'close')).result();
    expect(reasons(kafka)).toEqual(['the TLS handshake failed: the client does not speak TLS']);
    await kafka.broker(1).crash();
    await expect(new RawClient(kafka).connect()).rejects.toMatchObject({ code: 'ECONNREFUSED' });
  });

  test('finds its settings in the environment, simulated or spawned', async () => {
    const kafka = await cluster({ security: { ...SECURITY, users: { alice: 'a', bob: 'b' } } });
    const client = { user: 'bob', mechanism: 'PLAIN' };
    const script = `
      const { env } = process;
      const producer = new (require('kafkajs').Kafka)({
        brokers: env.KAFKA_BROKERS.split(','),
        ssl: { ca: env.KAFKA_SSL_CA_PEM, cert: env.KAFKA_SSL_CERTIFICATE_PEM, key: env.KAFKA_SSL_KEY_PEM },
        sasl: { mechanism: env.KAFKA_SASL_MECHANISM, username: env.KAFKA_SASL_USERNAME, password: env.KAFKA_SASL_PASSWORD },
        logLevel: 0,
      }).producer();
      producer.connect().then(() => producer.disconnect()).then(() => console.log(env.KAFKA_SECURITY_PROTOCOL));`;
    const child = kafka.spawn(process.execPath, ['-e', script], { client });
    expect(await child.result({ realTimeout: '60s' })).toBe('SASL_SSL\n');
    expect(await kafka.run(() => process.env.KAFKA_SASL_USERNAME, { client }).result()).toBe('bob');
  });
});

describe('over TCP', () => {
  test.for([
    ['no certificate', { cert: undefined, key: undefined }, /peer did not return a certificate/],
    ['a foreign certificate', foreignCertificate(), /DEPTH_ZERO_SELF_SIGNED_CERT/],
    ['no trust in the broker', { ca: foreignCertificate().cert }, /the TLS handshake failed/],
  ])('a client with %s gets no further than TLS, and history says why', async ([, ssl, reason]) => {
    const kafka = await cluster({ security: SECURITY });
    const socket = connect({ ...at(kafka.brokers[0]), ...kafka.clientSettings().kafkajs.ssl, ...ssl });
    await new Promise((resolve) =>
      socket
        .on('error', () => {})
        .on('close', resolve)
        .resume(),
    );
    await expect.poll(() => reasons(kafka), { timeout: 30_000 }).toEqual([expect.stringMatching(reason)]);
  });

  test("a token is dated by real time, whatever the cluster's clock says", async () => {
    const kafka = await cluster({ security: { mechanisms: ['OAUTHBEARER'] }, now: Date.UTC(2099, 0) });
    const producer = kafkajs(kafka.brokers, kafka.clientSettings().kafkajs).producer();
    await producer.connect();
    await producer.disconnect();
    expect(
      kafka.history().find(({ type, api }) => type === 'response' && api === 'SaslAuthenticate').body.errorCode,
    ).toBe(0);
  });
});

describe('credentials', () => {
  const config = { 'delegation.token.secret.key': 'master-key' };
  const login = { mechanism: 'SCRAM-SHA-256', username: 'alice', password: 'hunter2' };

  test('stay out of history and timelines', async () => {
    const kafka = await cluster({ security: SECURITY, config });
    const raw = new RawClient(kafka);
    const connection = await raw.as({ mechanism: 'PLAIN' }).connect();
    const { hmac } = await connection.call('CreateDelegationToken', {});
    await connection.call('DescribeDelegationToken', { owners: null });
    await connection.call('RenewDelegationToken', { hmac });
    const salt = Buffer.from('pepper');
    const saltedPassword = saltPassword(login.mechanism, 'hunter2', salt, 4096);
    const upsertion = { name: 'bob', mechanism: SCRAM[login.mechanism].type, iterations: 4096, salt, saltedPassword };
    await connection.call('AlterUserScramCredentials', { upsertions: [upsertion] });
    await signIn(await raw.dial(), { ...login, mechanism: 'PLAIN', password: 'hunter2!' });

    const shown = [JSON.stringify(kafka.history()), kafka.timeline(), kafka.timeline('html')].join();
    expect(shown).toContain('AlterUserScramCredentials');
    for (const secret of [hmac, saltedPassword, salt, Buffer.from('hunter2'), Buffer.from('\0alice\0hunter2')]) {
      for (const form of ['latin1', 'hex', 'base64']) expect(shown).not.toContain(secret.toString(form).slice(0, 20));
    }
  });

  test('outlast every node, and a new controller still removes a token that ran out', async () => {
    const kafka = await cluster({ security: SECURITY, config, brokers: 2 });
    const raw = new RawClient(kafka);
    await (await raw.connect(1)).call('CreateDelegationToken', {});
    await kafka.broker(2).stop();
    await kafka.controller.stop();
    await kafka.controller.restart();
    await kafka.broker(2).restart();
    const connection = await raw.connect(2);
    const tokens = async () => (await connection.call('DescribeDelegationToken', { owners: null })).tokens;
    await kafka.clock.advance('23h');
    expect(await tokens()).toHaveLength(1);
    await kafka.clock.advance('2h');
    expect(await tokens()).toEqual([]);
  });
});
