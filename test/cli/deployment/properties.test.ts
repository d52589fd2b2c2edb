import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { readOptions } from '../support/read-options.js';

const read = (content, ...flags) => readOptions({ content, flags });

describe('the format', () => {
  const PLAIN = 'num.partitions=3\nlog.cleanup.policy=compact,delete\n';
  const utf16 = Buffer.from(`\ufeff${PLAIN}`, 'utf16le');

  test.for([
    ['CRLF', PLAIN.replaceAll('\n', '\r\n')],
    ['CR', PLAIN.replaceAll('\n', '\r')],
    ['no last line break', PLAIN.trim()],
    ['a BOM', `\ufeff${PLAIN}`],
    ['a BOM before a comment', `\ufeff# a comment\n${PLAIN}`],
    ['UTF-16LE', utf16],
    ['UTF-16BE', Buffer.from(utf16).swap16()],
    ['Latin-1 in a comment', Buffer.from(`# für Tests\n${PLAIN}`, 'latin1')],
    ['comments', `  ! num.partitions=4\n#num.partitions=5 \\\n${PLAIN}\n \t\n`],
    ['colons', PLAIN.replaceAll('=', ': ')],
    ['spaces', PLAIN.replaceAll('=', ' \t')],
    ['padding', PLAIN.replaceAll('=', ' = ').replaceAll('\n', ' \t\n  ')],
    ['continued lines', 'num.\\\r\n  partitions=\\\r\n\t3\r\nlog.cleanup.policy=compact,\\\n   delete\\\n'],
    ['escapes', 'num\\.partitions=\\u0033\nlog.cleanup.policy=compact\\,delete'],
  ])('%s', async ([, content]) => {
    const options = await read(content);
    expect(options.config).toMatchObject({ 'num.partitions': '3', 'log.cleanup.policy': 'compact,delete' });
    expect(options).toEqual(await read(PLAIN));
  });
});

test('with no settings it is one broker on loopback and 9092, in real time', async () => {
  const defaults = { host: '127.0.0.1', port: 9092, brokers: [1], clock: 'real', historyLimit: 10_000 };
  expect(await read('# nothing')).toMatchObject({ ...defaults, warning: undefined });
});

test("a file like Kafka's sample stays on loopback, and says so", async () => {
  const options = await read(readFileSync(join(__dirname, '../support/server.properties')));
  expect(options).toMatchObject({ host: '127.0.0.1', port: 9092, advertise: 'localhost', brokers: [1] });
  expect(options.config).toMatchObject({ 'log.retention.hours': '168', 'socket.request.max.bytes': '104857600' });
  expect(options.warning).toContain('listens on 127.0.0.1, not on every interface (see --host): PLAINTEXT');
});

test.for([
  ['node.id=0', '--brokers 3', { brokers: [0, 1, 2] }],
  ['broker.id=5\nbroker.rack=east', '', { brokers: [5], racks: ['east'] }],
  ['host.name=localhost\nport=2', '', { port: 2 }],
  ['delegation.token.master.key=k', '', { config: { 'delegation.token.secret.key': 'k' } }],
  ['advertised.listeners=SSL://localhost:2', '', { port: 2, security: { listeners: { SSL: { protocol: 'SSL' } } } }],
  ['ssl.cipher.suites=A\nlistener.name.controller.principal.builder.class=a.B', '', { port: 9092 }],
  ['broker.id=-1', '', { brokers: [1] }],
  ['node.id=5', '--broker-ids 2', { brokers: [2] }],
  ['num.partitions=3', '--config num.partitions=4', { config: { 'num.partitions': '4' } }],
  ['min.insync.replicas=2', '--brokers 2', { config: { 'min.insync.replicas': '2' } }],
  ['listeners=plaintext://[::1]:19092', '', { host: '::1', port: 19092 }],
  ['listeners=CONTROLLER://:1, PLAINTEXT://:2', '', { port: 2 }],
  ['listeners=PLAINTEXT://0.0.0.0:2', '--host 127.0.0.1 --port 3', { host: '127.0.0.1', port: 3 }],
  ['listeners=PLAINTEXT://0.0.0.0:2\nadvertised.listeners=PLAINTEXT://k:3', '', { host: '0.0.0.0', advertise: 'k:3' }],
  ['advertised.listeners=PLAINTEXT://localhost:3', '--port 4', { advertise: 'localhost' }],
  ['advertised.listeners=PLAINTEXT://localhost:3', '--advertise kafka', { advertise: 'kafka' }],
  [
    'listeners=SSL://:2,SASL_SSL://:3\nssl.client.auth=required\nsasl.enabled.mechanisms=GSSAPI,SCRAM-SHA-512',
    '--user a:b',
    {
      port: 2,
      security: {
        users: { a: 'b' },
        listeners: {
          SSL: { protocol: 'SSL', clientAuth: 'required' },
          SASL_SSL: { port: 3, clientAuth: undefined, mechanisms: ['SCRAM-SHA-512'] },
        },
      },
    },
  ],
])('%j with the flags "%s"', async ([content, flags, expected]) => {
  expect(await read(content, ...flags.split(' ').filter(Boolean))).toMatchObject(expected);
});

test("a real broker's name is not advertised from loopback", async () => {
  const { advertise, warning } = await read('advertised.listeners=PLAINTEXT://kafka-1.example.com:9092');
  expect(advertise).toBeUndefined();
  expect(warning).toContain('not advertised while on loopback (see --advertise): PLAINTEXT://kafka-1.example.com:9092');
});

test('one warning names all that is ignored, and no value', async () => {
  const lines = [
    'num.partitions=2',
    'num.partitions=3',
    'num.partition=4',
    'retention.ms=5',
    'zookeeper.connect=localhost:2181',
    'ssl.key.password=hunter2',
    'offsets.topic.replication.factor=3',
    'super.users=User:admin',
  ];
  const { config, warning } = await read(lines.join('\n'));
  expect(config['num.partitions']).toBe('3');
  expect(config).not.toHaveProperty(['offsets.topic.replication.factor']);
  expect(warning.split('\n').slice(1)).toEqual([
    '  set again further down: num.partitions on line 1',
    '  no effect in the double: ssl.key.password, zookeeper.connect',
    '  not a broker setting: num.partition (line 3; did you mean num.partitions?), retention.ms (line 4; did you mean log.retention.ms?)',
    '  too high for 1 broker (see --brokers): offsets.topic.replication.factor',
    '  no effect without authorizer.class.name: super.users',
  ]);
});

test.for([
  ['\n\nnum.partitions=many', /server\.properties, line 3: .*num\.partitions/],
  ['num.partitions=3 # three', 'A comment needs a line of its own.'],
  ['num.partitions="3"', 'Leave out the quotes.'],
  ['node.id={{ id }}', 'Placeholders are not filled in.'],
  ['listeners=localhost:9092', 'line 1: expected an address such as PLAINTEXT://localhost:9092'],
  ['listeners=A://:1,a://:2', 'two listeners are called a.'],
  ['listeners=INSIDE://:9092', 'Add INSIDE:PLAINTEXT to "listener.security.protocol.map".'],
  ['listeners=CONTROLLER://:9093', "Give a broker's settings, not a controller's."],
  ['listener.security.protocol.map=A:TLS', 'one of PLAINTEXT, SSL, SASL_PLAINTEXT, SASL_SSL, but got "A:TLS"'],
  [
    'listeners=PLAINTEXT://:1\nadvertised.listeners=SSL://localhost:1',
    'SSL is advertised, but "listeners" has no such name.',
  ],
  ['listeners=SASL_SSL://:1\nsasl.enabled.mechanisms=GSSAPI', 'line 2: "sasl.enabled.mechanisms" needs one of PLAIN'],
  ['{ "num.partitions": 3 }', 'has no broker setting. Expected lines such as num.partitions=3.'],
  ['PK\x03\x04\0\0', 'is not a text file in UTF-8.'],
  [Buffer.from('num.partitions=1\nbroker.rack=Zürich', 'latin1'), 'line 2: this is not UTF-8.'],
  [
    // biome-ignore lint/suspicious/noTemplateCurlyInString: it is Kafka's placeholder
    'listeners=SASL_SSL://:1\nconfig.providers=env\nlistener.name.sasl_ssl.plain.sasl.jaas.config=M required user_a="${env:A}";',
    'line 2: the password of a is a placeholder',
  ],
  ['create.topic.policy.class.name=a.B', /line 1: .*runs no Java classes.*--config create.topic.policy.class.name=$/],
  [
    'listeners=SASL_SSL://:1,SASL_PLAINTEXT://:2\nlistener.name.sasl_ssl.connections.max.reauth.ms=5',
    'for all listeners',
  ],
])('%j is refused', async ([content, message]) => {
  await expect(read(content)).rejects.toThrow(message);
});
