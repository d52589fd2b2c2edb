import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { dirname, join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { authorityCertificate, serverCertificate } from '../../src/intercept/net/tls/authority.js';
import { Pipeline } from '../../src/intercept/pipeline.js';
import { createRequest } from '../../src/kafka/protocol/apis.js';
import { encodeRequest } from '../../src/kafka/protocol/frames.js';
import { kafkajs } from '../api/support/cluster.js';
import { dial } from './support/clients.js';
import { fileWith, runCommand, serving, temporaryDirectory } from './support/run-command.js';

const metadataOf = async ({ brokers }) => (await dial(brokers[0])).call('Metadata', { topics: null });
const portOf = (address) => Number(address.split(':').at(-1));

async function listTopics(brokers, options) {
  const admin = kafkajs(brokers, { retry: { retries: 0 }, ...options }).admin();
  try {
    return await admin.listTopics();
  } finally {
    await admin.disconnect();
  }
}

test('it prints only its addresses, on loopback, and has the topics and settings that were asked for', async () => {
  const flags = ['--brokers', '2', '--topic', 'orders:3', '--topic=invoices', '--config', 'num.partitions=5'];
  const server = await serving(...flags);
  expect(server.stdout).toMatch(/^127\.0\.0\.1:\d+,127\.0\.0\.1:\d+$/);
  const { brokers, topics } = await metadataOf(server);
  expect(brokers.map(({ host, port }) => `${host}:${port}`).sort()).toEqual(server.brokers.toSorted());
  const partitions = Object.fromEntries(topics.map(({ name, partitions }) => [name, partitions.length]));
  expect(partitions).toEqual({ orders: 3, invoices: 5 });
  expect([await server.stop(), server.stderr]).toEqual([0, '']);
});

test('it is the double, whatever the environment names', async () => {
  vi.stubEnv('KAFKA_DOUBLE_TARGET', 'nonsense');
  onTestFinished(() => vi.unstubAllEnvs());
  expect((await metadataOf(await serving())).brokers).toHaveLength(1);
});

test('brokers have the ids and the advertised host that were chosen', async () => {
  const { brokers } = await metadataOf(await serving('--broker-ids', '7,0', '--advertise', 'kafka.test:19092'));
  expect(brokers.map(({ nodeId, host, port }) => `${nodeId} ${host}:${port}`).sort()).toEqual([
    '0 kafka.test:19092',
    '7 kafka.test:19093',
  ]);
});

test('--kafka-version offers fewer APIs', async () => {
  const apiCount = async (...flags) => {
    const client = await dial((await serving(...flags)).brokers[0]);
    return (await client.call('ApiVersions', {}, 0)).apiKeys.length;
  };
  expect(await apiCount('--kafka-version', '3.9')).toBeLessThan(await apiCount());
});

test('the control port and the registry follow in that order, and all close at the end', async () => {
  const { stdout, urls, brokers, stop } = await serving('--registry-port', '0', '--control-port', '0');
  expect(stdout).toMatch(/^\S+\ncontrol http:\/\/127\.0\.0\.1:\d+\nregistry http:\/\/127\.0\.0\.1:\d+$/);
  expect(await (await fetch(`${urls.registry}/subjects`)).json()).toEqual([]);
  await stop();
  for (const address of [...brokers, urls.control, urls.registry]) {
    await expect(once(connect(portOf(address), '127.0.0.1'), 'connect')).rejects.toThrow('ECONNREFUSED');
  }
});

test.for(['--port', '--control-port', '--registry-port'])('a %s that is in use is named', async (flag) => {
  const squatter = createServer().listen(0, '127.0.0.1');
  onTestFinished(() => void squatter.close());
  await once(squatter, 'listening');
  const { port } = squatter.address();
  const flags = Object.entries({ '--port': '0', [flag]: String(port) }).flat();
  expect(await runCommand('serve', ...flags)).toEqual({
    code: 1,
    stdout: '',
    stderr: `kafka-double: 127.0.0.1:${port} is in use. Choose another with ${flag}, or take a free one with ${flag} 0.`,
  });
});

test('a bug costs one connection, and is reported at once and by the exit code', async () => {
  const server = await serving();
  const handle = vi.spyOn(Pipeline.prototype, 'run').mockImplementationOnce(() => {
    throw new TypeError('a bug');
  });
  onTestFinished(() => handle.mockRestore());
  const socket = connect(portOf(server.stdout), '127.0.0.1').resume();
  socket.write(encodeRequest(createRequest('Metadata', {})));
  await once(socket, 'close');
  expect(server.output.stderr).toMatch(/a bug in kafka-double.*\nTypeError: a bug\n {4}at /);
  expect((await metadataOf(server)).brokers).toHaveLength(1);
  expect(await server.stop()).toBe(1);
});

test('--tls and --user let in only a client with what --client-config wrote', async () => {
  const directory = join(temporaryDirectory(), 'new');
  const { brokers } = await serving('--tls', '--user', 'alice:a:b', '--client-config', directory, '--topic', 'orders');
  const read = (name) => readFileSync(join(directory, name), 'utf8');
  expect(read('librdkafka.conf')).toContain(`\nssl.ca.location=${join(directory, 'ca.pem')}\n`);
  expect(read('client.properties')).toContain('\nssl.truststore.certificates=-----BEGIN CERTIFICATE-----\\n');

  const ssl = { ca: read('ca.pem') };
  const signIn = (password) =>
    listTopics(brokers, { ssl, sasl: { mechanism: 'scram-sha-256', username: 'alice', password } });
  expect(await signIn('a:b')).toEqual(['orders']);
  await expect(signIn('a')).rejects.toThrow('Authentication failed');
});

test('--security gives listeners, ACLs, and a certificate by a path beside it', async () => {
  const security = {
    listeners: { PLAINTEXT: {}, SSL: {} },
    tls: { cert: 'broker.pem', key: 'broker.key' },
    acls: [{ user: '*', allow: 'Describe', topic: 'orders' }],
  };
  const path = fileWith(JSON.stringify(security), 'security.json');
  const { cert, key } = serverCertificate(['127.0.0.1']);
  writeFileSync(join(dirname(path), 'broker.pem'), cert);
  writeFileSync(join(dirname(path), 'broker.key'), key);
  const { stdout } = await serving('--security', path, '--topic', 'orders', '--topic', 'hidden');
  const [, address] = /^\S+\nlistener SSL (\S+)$/.exec(stdout);
  expect(await listTopics([address], { ssl: { ca: authorityCertificate() } })).toEqual(['orders']);
});

test('a config file gives users and listeners that work', async () => {
  const lines = [
    'listeners=INSIDE://localhost:29092,OUTSIDE://localhost:9092',
    'listener.security.protocol.map=INSIDE:PLAINTEXT,OUTSIDE:SASL_PLAINTEXT',
    'sasl.enabled.mechanisms=PLAIN',
    'listener.name.outside.plain.sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required \\',
    '    username="admin" password="admin-secret" \\',
    '    user_alice="alice secret";',
  ];
  const { stdout, stderr } = await serving('--config-file', fileWith(lines.join('\r\n')), '--topic', 'orders');
  const [, address] = /\nlistener OUTSIDE (\S+)$/.exec(stdout);
  const sasl = { mechanism: 'plain', username: 'alice', password: 'alice secret' };
  expect([await listTopics([address], { sasl }), stderr]).toEqual([['orders'], '']);
});

test("a file like Kafka's sample starts a cluster, with one warning", async () => {
  const server = await serving('--config-file', join(__dirname, 'support/server.properties'));
  expect((await metadataOf(server)).brokers).toMatchObject([
    { nodeId: 1, host: 'localhost', port: portOf(server.stdout) },
  ]);
  expect(server.stderr.match(/kafka-double: Ignored in /g)).toHaveLength(1);
  expect(server.stderr).toMatch(/no effect in the double: process\.roles, .*log\.dirs/);
});

test('a config file with a SCRAM listener and no user gets a hint', async () => {
  const file = fileWith('listeners=SASL_PLAINTEXT://localhost:9092\nsasl.enabled.mechanisms=SCRAM-SHA-256');
  expect((await serving('--config-file', file)).stderr).toContain('Add --user NAME:PASSWORD');
  expect((await serving('--config-file', file, '--user', 'alice:secret')).stderr).toBe('');
});

test('a bad escape in a config file is an error that names its line', async () => {
  const file = fileWith(['# C:\\users', 'a=C:\\\\users', 'log.dirs=C:\\users\\me'].join('\r\n'));
  const { code, stderr } = await runCommand('serve', '--config-file', file);
  expect([code, stderr]).toEqual([2, expect.stringContaining('line 3: \\u must be followed by four hex digits')]);
});
