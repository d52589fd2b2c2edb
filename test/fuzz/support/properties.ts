import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readSettings } from '../../../src/api/settings.js';
import { KafkaDoubleError } from '../../../src/base/errors.js';
import { readClusterOptions } from '../../../src/cli/cluster-options.js';
import { CommandLine } from '../../../src/cli/command-line.js';
import { readDeployment } from '../../../src/cli/deployment/read-deployment.js';
import { Cluster } from '../../../src/kafka/cluster/cluster.js';
import { BROKER_SETTINGS } from '../../../src/kafka/cluster/config/generated/broker-settings.js';
import { Scheduler } from '../../../src/sim/events/scheduler.js';
import { ABSURD, mutate, NUMBER_TEXTS } from './absurd.js';

const FILES_PER_CASE = 20;
const KEYS = Object.keys(BROKER_SETTINGS);
const LINES = [
  'node.id=1',
  'num.partitions : 3',
  '# a comment \\',
  'log.retention.hours\t168',
  'broker.rack=\\u0041\\t',
  'listeners=IN://localhost:29092,OUT://[::1]:9092\nlistener.security.protocol.map=IN:PLAINTEXT,OUT:SASL_PLAINTEXT',
  'advertised.listeners=PLAINTEXT://kafka:9092',
  'sasl.enabled.mechanisms=PLAIN,SCRAM-SHA-256',
  'listener.name.out.plain.sasl.jaas.config=a.PlainLoginModule required \\\n  username="a" password="b" user_alice="c";',
  'ssl.principal.mapping.rules=RULE:^CN=(.*?),OU=x$/$1/L,DEFAULT',
  'super.users=User:a;User:b',
];
const SYNTAX = ['\\', '\\u', '\\u12', '\\\r\n', '\r', '=', ':', '"', '\ufeff', '\\'.repeat(5001), '\\\n'.repeat(5000)];

function fileBytes(random) {
  const lines = LINES.filter(() => random.int(3) === 0);
  for (let count = random.int(3); count > 0; count--) {
    const key = random.int(4) > 0 ? random.pick(KEYS) : random.pick([...ABSURD.string, ...LINES]).split('=')[0];
    lines.push(`${key}=${random.pick(random.pick([ABSURD.string, NUMBER_TEXTS, SYNTAX]))}`);
  }
  const text = lines.join(random.pick(['\n', '\r\n']));
  const bytes = random.int(8) === 0 ? Buffer.from(`\ufeff${text}`, 'utf16le') : Buffer.from(text);
  return random.int(2) === 0 ? mutate(random, bytes) : bytes;
}

/** From a file's bytes to a running cluster, without its ports. A bad file gets an error that was meant. */
export async function fuzzProperties(random, { begin, reach, directory }) {
  const own = mkdtempSync(join(directory, 'properties-'));
  const path = join(own, 'server.properties');
  for (let count = 0; count < FILES_PER_CASE; count++) {
    const bytes = fileBytes(random);
    begin('properties', bytes);
    writeFileSync(path, bytes);
    try {
      const deployment = readDeployment(path, {});
      // With --host, no name in the file is looked up.
      const line = new CommandLine(['serve', '--host', '127.0.0.1']);
      const { blueprint } = readSettings(await readClusterOptions(line, deployment, {}));
      deployment.warning();
      const clock = new Scheduler(0);
      const steps = { pass: (_, proceed) => proceed() };
      new Cluster(blueprint, { clock, random: random.fork('cluster'), steps, owners: new Map(), emit() {} });
      clock.advanceTo(1000);
      reach('properties taken');
    } catch (error) {
      if (!(error instanceof KafkaDoubleError)) throw error;
      reach('properties refused');
    }
  }
  rmSync(own, { recursive: true });
}
