import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { COMMANDS } from '../../src/cli/flags.js';
import { runCommand } from './support/run-command.js';

test.for([['--help'], ['-h'], ['help'], ['serve', '--help']])('%s shows the usage', async (args) => {
  const { code, stdout } = await runCommand(...args);
  expect(code).toBe(0);
  expect(stdout).toMatch(/^Usage: kafka-double serve.*--topic NAME\[:PARTITIONS\] +Creates a topic/ms);
});

test.for([
  ['serve', 'docs/reference/serve.md'],
  ['explore', 'docs/reference/explore-command.md'],
  ['conformance', 'docs/fidelity/conformance.md'],
])('the manual has every flag of %s', ([command, page]) => {
  const manual = readFileSync(page, 'utf8');
  expect(Object.keys(COMMANDS[command].flags).filter((name) => !new RegExp(`\`--${name}[ \`]`).test(manual))).toEqual(
    [],
  );
});

test("--version shows the package's", async () => {
  const { version } = JSON.parse(readFileSync('package.json', 'utf8'));
  expect(await runCommand('--version')).toEqual({ code: 0, stdout: version, stderr: '' });
});

test.for([
  ['', 'Name the command.'],
  ['start', 'There is no command "start". There are conformance, explore and serve.'],
  ['serve config/server.properties', 'Did you mean --config-file config/server.properties?'],
  ['serve --version 3.9', 'Did you mean --kafka-version 3.9?'],
  ['serve --topics a', 'There is no flag --topics. Did you mean --topic?'],
  ['serve -x', 'There is no flag -x. See --help.'],
  ['serve --constructor', 'There is no flag --constructor.'],
  ['serve --port', '--port needs a value: --port N'],
  ['serve --host=', '--host needs a value'],
  ['serve --topic --tls', '--topic needs a value'],
  ['serve --tls=false', '--tls takes no value.'],
  ['serve --port 0 --port 0', '--port is given twice.'],
  ['serve --port 65536', '--port: expected a whole number from 0 to 65535, but got "65536".'],
  ['serve --port -1', 'but got "-1"'],
  ['serve --port 0x10', 'but got "0x10"'],
  ['serve --port 65535 --brokers 2', '--port: expected a number from 1 to 65534'],
  ['serve --control-port http', '--control-port: expected a whole number'],
  ['serve --brokers 0', '--brokers: expected a whole number from 1 to 1000'],
  ['serve --broker-ids 1,1', '--broker-ids: expected each id once'],
  ['serve --broker-ids 0-2', '--broker-ids: expected ids such as 0,1,2'],
  ['serve --broker-ids 0,1 --brokers 3', 'expected 3 ids, as --brokers says'],
  ['serve --clock fake', '--clock: expected real or manual, but got "fake".'],
  ['serve --history-limit 0', '--history-limit: expected a whole number from 1 up'],
  ['serve --host localhost:9092', '--host: expected a name or an IP address'],
  ['serve --advertise PLAINTEXT://kafka:9092', '--advertise: expected a host that clients can dial'],
  ['serve --topic orders:0', '--topic: expected one topic such as orders, or orders:3'],
  ['serve --topic orders,invoices', '--topic: expected one topic'],
  ['serve --topic a --topic a:2', '--topic a is given twice.'],
  ['serve --port 0 --topic a/b', '--topic: a/b: expected a topic name'],
  ['serve --config num.partitions', '--config: expected a pair such as num.partitions=3'],
  [
    'serve --config num.partition=3',
    '--config: "num.partition" is not a broker setting. Did you mean "num.partitions"?',
  ],
  ['serve --config max.connections=3', '"max.connections" would matter on Kafka'],
  ['serve --config super.users=User:admin', 'Set authorizer.class.name, or give --security a file'],
  ['serve --config node.id=0', 'for "node.id", use --broker-ids'],
  ['serve --config-file nowhere.properties', '--config-file: cannot read nowhere.properties: there is no such file.'],
  ['serve --config-file src', 'cannot read src: it is a directory.'],
  ['serve --kafka-version 2.8', '--kafka-version: expected'],
  ['serve --user alice', '--user: expected a name, a colon and a password'],
  ['serve --security README.md', '--security: the file is not valid JSON'],
])('"%s" is refused', async ([line, message]) => {
  const result = await runCommand(...line.split(' ').filter(Boolean));
  expect(result).toEqual({ code: 2, stdout: '', stderr: expect.stringContaining(message) });
});
