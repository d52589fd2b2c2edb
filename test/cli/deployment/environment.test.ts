import { expect, onTestFinished, test, vi } from 'vitest';
import { dial } from '../support/clients.js';
import { readOptions } from '../support/read-options.js';
import { fileWith, serving } from '../support/run-command.js';

const read = (env, ...flags) => readOptions({ env, flags });
const COMPOSE = {
  KAFKA_BROKER_ID: '7',
  KAFKA_ZOOKEEPER_CONNECT: 'zookeeper:2181',
  KAFKA_ADVERTISED_LISTENERS: 'IN-NETWORK://broker:29092, PLAINTEXT_HOST://localhost:19092',
  KAFKA_LISTENER_SECURITY_PROTOCOL_MAP: 'IN-NETWORK:PLAINTEXT,PLAINTEXT_HOST:PLAINTEXT',
  KAFKA_AUTHORIZER_CLASS_NAME: 'kafka.security.authorizer.AclAuthorizer',
  KAFKA_ALLOW_EVERYONE_IF_NO_ACL_FOUND: 'true',
  KAFKA_NUM_PARTITIONS: '4',
  KAFKA_HEAP_OPTS: '-Xmx1G',
  KAFKA_JMX_PORT: '9101',
};
const SASL = { KAFKA_LISTENERS: 'SASL_PLAINTEXT://localhost:9092' };

test("a compose file's environment starts a broker", async () => {
  onTestFinished(() => void vi.unstubAllEnvs());
  for (const [name, value] of Object.entries(COMPOSE)) vi.stubEnv(name, value);
  const { brokers } = await serving('--topic', 'orders');
  const client = await dial(brokers[0]);
  const metadata = await client.call('Metadata', { topics: null });
  expect(metadata.brokers).toMatchObject([{ nodeId: 7, host: '127.0.0.1' }]);
  expect(metadata.topics[0].partitions).toHaveLength(4);
  expect(
    (
      await client.call('DescribeAcls', {
        resourceTypeFilter: 1,
        patternTypeFilter: 1,
        operation: 1,
        permissionType: 1,
      })
    ).errorCode,
  ).toBe(0);
  await client.hangUp();
});

test('listeners follow from those that are advertised, on loopback unless a flag says otherwise', async () => {
  expect(await read(COMPOSE)).toMatchObject({ host: '127.0.0.1', port: 29092 });
  expect(await read(COMPOSE, '--host', '0.0.0.0')).toMatchObject({
    host: '0.0.0.0',
    security: {
      listeners: { 'IN-NETWORK': { advertise: 'broker' }, PLAINTEXT_HOST: { port: 19092, advertise: 'localhost' } },
    },
  });
});

test.for([
  ['PLAINTEXT://:1,SSL://:2', '127.0.0.1'],
  ['PLAINTEXT://192.0.2.1:1', '127.0.0.1'],
  ['PLAINTEXT://localhost:1,SSL://0.0.0.0:2', '127.0.0.1'],
  ['PLAINTEXT://:1,CONTROLLER://0.0.0.0:2', '127.0.0.1'],
  ['PLAINTEXT://broker:1,SSL://0.0.0.0:2', '0.0.0.0'],
])('%s is bound to %s', async ([KAFKA_LISTENERS, host]) => {
  expect(await read({ KAFKA_LISTENERS })).toMatchObject({ host });
});

test("an app's variables change nothing, and say nothing", async () => {
  const env = {
    KAFKA_BROKERS: 'a:1',
    KAFKA_BOOTSTRAP_SERVERS: 'a:1',
    KAFKA_DOUBLE_TARGET: 'jvm',
    KAFKA_TOPIC: 'orders',
    KAFKA_PORT: '29092',
    KAFKA_COMPRESSION_TYPE: 'none',
    KAFKA_REQUEST_TIMEOUT_MS: '5',
    KAFKA_SASL_JAAS_CONFIG: 'x',
    KAFKA_SSL_CIPHER_SUITES: 'x',
    KAFKA_CREATE_TOPICS: 'true',
    KAFKA_HOME: 'C:\\users\\kafka',
    KAFKA_CA: 'C:\\users\\ca.pem',
  };
  expect(await read(env)).toEqual(await read({}));
});

test.for([
  [{ KAFKA_LOG_RETENTION_HOURS: '1' }, { config: { 'log.retention.hours': '1' } }],
  [{ KAFKA_CFG_NUM_PARTITIONS: '2', KAFKA_NUM_PARTITIONS: '3' }, { config: { 'num.partitions': '2' } }],
  [{ KAFKA_NODE_ID: '1', KAFKA_COMPRESSION_TYPE: 'lz4' }, { config: { 'compression.type': 'lz4' } }],
  [
    { KAFKA_NODE_ID: '1', KAFKA_PORT: 'tcp://10.0.0.1:9093', KAFKA_NUM_PARTITIONS: '' },
    { port: 9092, warning: undefined },
  ],
  [
    { KAFKA_ADVERTISED_HOST_NAME: 'localhost', KAFKA_PORT: '2', KAFKA_ADVERTISED_PORT: '3' },
    { port: 2, advertise: 'localhost:3' },
  ],
  [
    { KAFKA_CREATE_TOPICS: 'a:2:3,b:1:1:compact' },
    { topics: { a: { partitions: 2, replicas: 1 }, b: { config: { 'cleanup.policy': 'compact' } } } },
  ],
  [{ ...SASL, KAFKA_CLIENT_USERS: 'a,b', KAFKA_CLIENT_PASSWORDS: 'x,y' }, { security: { users: { a: 'x', b: 'y' } } }],
  [
    {
      ...SASL,
      KAFKA_LISTENER_NAME_SASL__PLAINTEXT_PLAIN_SASL_JAAS_CONFIG: 'Module required \\\n user_a="x y"\n user_b=z;\n',
    },
    { security: { users: { a: { PLAIN: 'x y' }, b: { PLAIN: 'z' } } } },
  ],
  [
    { ...SASL, KAFKA_LISTENER_NAME_SASL__PLAINTEXT_SCRAM___SHA___256_CONNECTIONS_MAX_REAUTH_MS: '5' },
    { config: { 'connections.max.reauth.ms': '5' } },
  ],
])('%j', async ([env, expected]) => {
  expect(await read(env)).toMatchObject(expected);
});

test('variables win over the file, and flags over both', async () => {
  const content = 'num.partitions=2\nlog.roll.ms=2\nmax.connections=2\nlog.retention.ms=2';
  const env = { KAFKA_NUM_PARTITIONS: '3', KAFKA_LOG_ROLL_MS: '3', KAFKA_LOG_RETENTION_MS: '' };
  const { config } = await readOptions({
    content,
    env,
    flags: ['--config', 'log.roll.ms=4', '--config', 'max.connections=2147483647'],
  });
  expect(config).toMatchObject({ 'num.partitions': '3', 'log.roll.ms': '4' });
  expect(config).not.toHaveProperty(['log.retention.ms']);
});

test('users come from the JAAS file that KAFKA_OPTS names', async () => {
  const jaas = `// KafkaServer { user_old="x"; };
    KafkaServer { Module required username="a" user_a="x//}" /* user_b="y" */ "user_$c"=z; };
    Client { Module required user_zookeeper="x"; };`;
  const { security } = await read({ ...SASL, KAFKA_OPTS: `-Da=b -Djava.security.auth.login.config=${fileWith(jaas)}` });
  expect(security.users).toEqual({ a: { PLAIN: 'x//}' }, $c: { PLAIN: 'z' } });
});

test("a misspelt variable among a broker's is named", async () => {
  const { warning } = await read({ KAFKA_NODE_ID: '1', KAFKA_NUM_PARTITION: '3' });
  expect(warning).toBe(
    'Ignored in the environment:\n  not a broker setting: KAFKA_NUM_PARTITION (did you mean num.partitions?)',
  );
});

test.for([
  [{ KAFKA_NUM_PARTITIONS: '"3"' }, /^KAFKA_NUM_PARTITIONS: .*Leave out the quotes/],
  [{ KAFKA_MAX_CONNECTIONS_PER_IP: '5' }, /^KAFKA_MAX_CONNECTIONS_PER_IP: .*does not limit connections/],
  [{ KAFKA_AUTHORIZER_CLASS_NAME: 'com.example.Mine' }, /^KAFKA_AUTHORIZER_CLASS_NAME: .*cannot run com.example.Mine/],
  [{ ...SASL, KAFKA_CLIENT_USERS: 'a' }, /^KAFKA_CLIENT_PASSWORDS: expected one for each/],
  [{ KAFKA_CREATE_TOPICS: 'a:1' }, /^KAFKA_CREATE_TOPICS: expected topics such as/],
])('%j is refused', async ([env, message]) => {
  await expect(read(env)).rejects.toThrow(message);
});
