import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parseAddress } from '../../../src/base/address.js';
import { writeClientConfig } from '../../../src/cli/client-config.js';
import { CommandLine } from '../../../src/cli/command-line.js';
import { readAccess } from '../../../src/cli/conformance/service/read-access.js';
import { Service } from '../../../src/cli/conformance/service/service.js';
import { cluster } from '../../api/support/cluster.js';
import { fileWith, temporaryDirectory } from '../support/run-command.js';

const PASSWORD = 'p\\u "a=s,s;';
const access = (flags, env = {}) => readAccess(new CommandLine(['conformance', ...flags]), env);
const fromProperties = (...lines) => access(['--command-config', fileWith(lines.join('\r\n'), 'client.properties')]);
const find = async (kafka, flags, env) => Service.find([parseAddress(kafka.brokers[0])], await access(flags, env));

describe('a client.properties', () => {
  const jaas = 'sasl.jaas.config=org.apache.kafka.common.security.plain.PlainLoginModule required';

  test.for([
    [[`${jaas} username='KEY' password='a/b+c';`], 'KEY', 'a/b+c'],
    [
      [`${jaas} \\`, '  username="$ConnectionString" \\', '  password="Endpoint=sb://a/;Key=b=";'],
      '$ConnectionString',
      'Endpoint=sb://a/;Key=b=',
    ],
    [[`${jaas} password="username=\\\\"x" username=me;`], 'me', 'username="x'],
    [['sasl.mechanisms=PLAIN', 'sasl.username=me', 'sasl.password=a\\users '], 'me', 'a\\users'],
  ])('with %j has its login', async ([lines, user, password]) => {
    expect(
      await fromProperties('\ufeffbootstrap.servers=SASL_SSL://a:1, b:2', 'security.protocol=sasl_ssl', ...lines),
    ).toEqual({
      bootstrap: 'a:1,b:2',
      tls: expect.any(Object),
      login: { mechanism: 'PLAIN', user, password },
    });
  });

  test.for([
    [['name=value'], "none of a Kafka client's settings"],
    [['security.protocol=TLS'], 'security.protocol must be'],
    [['bootstrap.servers={{ HOST }}'], 'bootstrap.servers must be host:port'],
    [['security.protocol=SASL_SSL'], 'SASL needs a user'],
    [['security.protocol=SASL_SSL', 'sasl.mechanism=AWS_MSK_IAM'], '"AWS_MSK_IAM" is not one of PLAIN'],
    [['security.protocol=SASL_SSL', 'sasl.mechanism=OAUTHBEARER'], 'put it in KAFKA_SASL_PASSWORD'],
    [['security.protocol=SSL', 'ssl.truststore.location=client.properties'], 'keytool -list -rfc'],
    [['security.protocol=SSL', 'ssl.keystore.location=absent.p12'], 'absent.p12: there is no such file'],
  ])('with %j is refused', async ([lines, message]) => {
    await expect(fromProperties(...lines)).rejects.toThrow(message);
  });
});

describe('signing in', () => {
  test.for([
    { listeners: { ONE: { protocol: 'SASL_SSL', mechanisms: ['PLAIN'] } }, users: { 'a=b': PASSWORD } },
    { listeners: { ONE: { protocol: 'SASL_SSL', mechanisms: ['SCRAM-SHA-256'] } }, users: { 'a=b': PASSWORD } },
    { listeners: { ONE: { protocol: 'SASL_PLAINTEXT', mechanisms: ['SCRAM-SHA-512'] } }, users: { me: PASSWORD } },
    { listeners: { ONE: { protocol: 'SSL', clientAuth: 'required' } } },
  ])('works from the files of both kinds with $listeners.ONE', async (security) => {
    const kafka = await cluster({ brokers: [0, 7], security });
    const directory = temporaryDirectory();
    writeClientConfig(directory, kafka.clientSettings());
    for (const file of ['client.properties', 'librdkafka.conf']) {
      expect((await find(kafka, ['--command-config', join(directory, file)])).brokerIds).toEqual([0, 7]);
    }
  });

  test('works with a token', async () => {
    const kafka = await cluster({
      security: {
        listeners: { ONE: { protocol: 'SASL_PLAINTEXT', mechanisms: ['OAUTHBEARER'] } },
        users: { me: PASSWORD },
      },
    });
    const { value } = await kafka.clientSettings().kafkajs.sasl.oauthBearerProvider();
    const flags = ['--mechanism', 'oauthbearer'];
    expect((await find(kafka, flags, { KAFKA_SASL_PASSWORD: value })).brokerIds).toEqual([1]);
  });

  test('says what is wrong, and not the password', async () => {
    const listeners = { ONE: { protocol: 'SASL_SSL', mechanisms: ['PLAIN'] } };
    const [kafka, plain] = [await cluster({ security: { listeners, users: { me: PASSWORD } } }), await cluster()];
    const ca = join(temporaryDirectory(), 'ca.pem');
    writeFileSync(ca, kafka.clientSettings().librdkafka['ssl.ca.pem']);
    const problem = (flags, where = kafka) =>
      find(where, flags, { KAFKA_SASL_PASSWORD: 'wrong' }).catch(({ message }) => message);

    expect(await problem([])).toMatch(/^Cannot use 127\.0\.0\.1:\d+: .* Does it need TLS \(--tls\) or SASL/);
    expect(await problem(['--tls'])).toContain('with --ca FILE');
    expect(await problem(['--ca', ca])).toContain('Does it need SASL (--user)?');
    expect(await problem(['--ca', ca, '--user', 'me'])).toMatch(/^(?!.*wrong).*refused the sign-in with PLAIN/);
    expect(await problem(['--ca', ca, '--user', 'me', '--mechanism', 'SCRAM-SHA-512'])).toContain('but PLAIN');
    expect(await problem(['--user', 'me'], plain)).toContain('it asks for no SASL');
    expect(await problem(['--tls'], plain)).toContain('a listener without TLS?');
    await plain.broker(1).crash();
    expect(await problem([], plain)).toContain('ECONNREFUSED');
  });
});
