import { createPrivateKey } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:net';
import { describe, expect, onTestFinished, test } from 'vitest';
import { foreignCertificate } from '../../../specs/support/foreign-certificate.js';
import { RawClient } from '../../../specs/support/raw-client.js';
import { startKafka } from '../../../src/api/start-kafka.js';
import { cluster } from '../support/cluster.js';

const users = { alice: 'hunter2' };
const { cert, key } = foreignCertificate();

async function listening() {
  const server = createServer().listen(0, '127.0.0.1');
  onTestFinished(() => void server.close());
  await once(server, 'listening');
  return server;
}

async function freePorts(count) {
  const servers = await Promise.all(Array.from({ length: count }, listening));
  const ports = servers.map((server) => server.address().port);
  await Promise.all(servers.map((server) => once(server.close(), 'close')));
  return ports;
}

async function advertisedTo(raw) {
  const { brokers } = await (await raw.connect()).call('Metadata', { topics: [] });
  return brokers.toSorted((a, b) => a.nodeId - b.nodeId).map(({ host, port }) => `${host}:${port}`);
}

describe('options', () => {
  test.for([
    [{ security: true }, /"security".*an object with any of tls, users/],
    [{ security: { ssl: true } }, /"security.ssl".*no such field/],
    [{ security: { tls: 'yes' } }, /"security.tls".*an object/],
    [{ security: { tls: { clientAuth: true } } }, /clientAuth".*'none', 'requested', 'required'/],
    [{ security: { tls: { cert: 'broker.pem', key } } }, /cert".*content, not its path/],
    [{ security: { tls: { cert } } }, /key".*private key in PEM/],
    [{ security: { tls: { cert, key: foreignCertificate().key } } }, /key".*not the key of/],
    [{ security: { tls: { cert, key, hosts: ['a'] } } }, /hosts".*its own names/],
    [{ security: { tls: { hosts: [] } } }, /hosts".*a list of names/],
    [{ security: { tls: true, listeners: { PLAINTEXT: {} } } }, /"security.tls".*would do nothing/],
    [{ security: { users, listeners: { SSL: {} } } }, /"security.users".*would do nothing/],
    [{ security: { users: ['hunter2'] } }, /"security.users".*an object/],
    [{ security: { users: { alice: 'hunter2\n' } } }, /alice".*a password as text/],
    [{ security: { users: { alice: { plain: 'hunter2' } } } }, /alice.plain".*any of PLAIN/],
    [{ security: { users: { 'a\0b': 'hunter2' } } }, /no control character/],
    [{ security: { users: { 'kafka-double': 'hunter2' } } }, /name of the harness/],
    [{ security: { mechanisms: ['GSSAPI'] } }, /mechanisms".*any of PLAIN/],
    [{ security: { listeners: {} } }, /"security.listeners".*such as/],
    [{ security: { listeners: { OUTSIDE: {} } } }, /OUTSIDE.protocol".*'PLAINTEXT'/],
    [{ security: { listeners: { SSL: {}, ssl: { protocol: 'SSL' } } } }, /"ssl" is there twice/],
    [{ security: { listeners: { SSL: { mechanisms: ['PLAIN'] } } } }, /would do nothing on a SSL listener/],
    [{ security: { listeners: { SSL: { port: 1 } } }, port: 2 }, /"port".*Keep one/],
    [
      { brokers: 2, port: 1, security: { listeners: { PLAINTEXT: {}, SSL: { port: 2 } } } },
      /SSL.port".*2 is used twice/,
    ],
    [{ brokers: 2, port: [1] }, /"port".*a port for each broker/],
    [{ host: 'http://localhost' }, /"host".*IP address/],
    [{ advertise: '0.0.0.0' }, /"advertise".*clients can dial/],
    [{ brokers: 2, advertise: ['a'] }, /"advertise".*one for each broker/],
    [{ config: { 'ssl.principal.mapping.rules': 'RULE:(/x/' } }, /rules" cannot be read/],
    [{ security: { users }, target: '127.0.0.1:1' }, /"security".*did not start these brokers/],
  ])('%# is refused with advice, and without the password', async ([options, message]) => {
    const error = await startKafka(options).catch((thrown) => thrown);
    expect(error.message).toMatch(message);
    expect(error.message).not.toMatch(/hunter2|PRIVATE KEY/);
  });

  test.for([
    [{ listener: 'SSL' }, /listener".*'SASL_SSL', 'PLAINTEXT'/],
    [{ user: 'bob' }, /"bob" has no password/],
    [{ mechanism: 'OAUTHBEARER' }, /mechanism".*'PLAIN'/],
    [{ subject: 'alice' }, /subject".*CN=alice/],
    [{ listener: 'PLAINTEXT', user: 'alice' }, /PLAINTEXT does not ask for that/],
    [{ username: 'alice' }, /no such field/],
  ])('of the client %o are refused', async ([client, message]) => {
    const listeners = { SASL_SSL: { clientAuth: 'requested' }, PLAINTEXT: {} };
    const kafka = await cluster({ security: { users, listeners } });
    expect(() => kafka.clientSettings(client)).toThrow(message);
    expect(() => kafka.run(() => {}, { client })).toThrow(message);
  });

  test.for([
    [{}, undefined],
    [{ tls: true }, 'SSL'],
    [{ users }, 'SASL_PLAINTEXT'],
    [{ mechanisms: ['OAUTHBEARER'], tls: {} }, 'SASL_SSL'],
  ])('%o give one listener: %s', async ([security, protocol]) => {
    const kafka = await cluster({ security });
    expect(kafka.clientSettings().librdkafka['security.protocol']).toBe(protocol);
    expect(await advertisedTo(new RawClient(kafka))).toHaveLength(1);
  });
});

describe('listeners', () => {
  test('take a port for each broker', async () => {
    const ports = await freePorts(4);
    const listeners = { PLAINTEXT: {}, SSL: { port: ports.slice(2) } };
    const kafka = await cluster({ brokers: 2, port: ports.slice(0, 2), security: { listeners } });
    const all = [...kafka.brokers, ...kafka.clientSettings({ listener: 'SSL' }).brokers];
    expect(all).toEqual(ports.map((port) => `127.0.0.1:${port}`));
  });

  test('name the option whose port is in use', async () => {
    const { port } = (await listening()).address();
    const security = { listeners: { PLAINTEXT: {}, SSL: { port } } };
    await expect(startKafka({ security })).rejects.toThrow(/"security.listeners.SSL.port".*is in use/);
  });

  test('advertise what they are told to, and only the first inherits a port', async () => {
    const listeners = { PLAINTEXT: {}, SSL: {}, OWN: { protocol: 'PLAINTEXT', advertise: ['a:1', 'b:7'] } };
    const raw = new RawClient(await cluster({ brokers: 2, advertise: 'kafka:19092', security: { listeners } }));
    expect(await advertisedTo(raw)).toEqual(['kafka:19092', 'kafka:19093']);
    expect(await advertisedTo(raw.as({ listener: 'OWN' }))).toEqual(['a:1', 'b:7']);
    const connection = await raw.as({ listener: 'SSL' }).connect();
    expect((await connection.call('Metadata', { topics: [] })).brokers).toContainEqual(
      expect.objectContaining({ host: 'kafka', port: connection.port }),
    );
  });

  test('bind the host that is given', async () => {
    const kafka = await cluster({ host: 'localhost' });
    expect(kafka.brokers).toEqual([expect.stringMatching(/^localhost:\d+$/)]);
    expect(await advertisedTo(new RawClient(kafka))).toEqual([expect.stringMatching(/^localhost:\d+$/)]);
  });
});

describe('supplied certificates', () => {
  const encrypted = createPrivateKey(key).export({
    type: 'pkcs8',
    format: 'pem',
    cipher: 'aes-128-cbc',
    passphrase: 'x',
  });

  test('serve the brokers, and vouch for clients', async () => {
    const tls = { cert: Buffer.from(cert), key: encrypted, passphrase: 'x', ca: cert, clientAuth: 'required' };
    const kafka = await cluster({ security: { tls } });
    expect(kafka.clientSettings().kafkajs.ssl.ca).toBe(cert);
    const nameOf = async (client) =>
      (await (await new RawClient(kafka).as(client).connect()).call('CreateDelegationToken', {})).principalName;
    expect(await nameOf({ ssl: { cert, key } })).toBe('CN=foreign,1.2.840.113549.1.9.1=#1603614062');
    expect(await nameOf({ user: 'Doe, J' })).toBe('CN=Doe\\, J');
  });
});
