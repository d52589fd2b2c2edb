import { appendFile, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fetchJars } from '../../src/targets/real/jvm/jars.js';
import { reservePort } from '../../src/targets/real/ports.js';
import { formatProperties } from '../../src/targets/real/properties.js';
import { javaCommand } from './java-command.js';

export const PATIENCE = { timeout: '3m', realTimeout: '3m' };

/** A plugin, as in Kafka's own distribution, so the `jvm` target need not download it. */
const FILE_CONNECTORS = {
  'org.apache.kafka:connect-file:4.3.1': 'e330c491309d8f839f2abd7260c72a3687d6d82ecf2ba0f7699a46d41a46dcac',
};

export const fileConnectors = async () => (await fetchJars(FILE_CONNECTORS))[0];

const COMMON = {
  // A spawned process has addresses of its own.
  'config.providers': 'env',
  'config.providers.env.class': 'org.apache.kafka.common.config.provider.EnvVarConfigProvider',
  // biome-ignore lint/suspicious/noTemplateCurlyInString: Connect fills this in
  'bootstrap.servers': '${env:KAFKA_BOOTSTRAP_SERVERS}',
  'key.converter': 'org.apache.kafka.connect.storage.StringConverter',
  'value.converter': 'org.apache.kafka.connect.storage.StringConverter',
  'offset.flush.interval.ms': '500',
  'plugin.discovery': 'service_load',
};

const MODES = {
  standalone: (_, path) => ({
    main: 'org.apache.kafka.connect.cli.ConnectStandalone',
    settings: { 'offset.storage.file.filename': path('offsets') },
  }),
  distributed: (group) => ({
    main: 'org.apache.kafka.connect.cli.ConnectDistributed',
    settings: {
      'group.id': group,
      'config.storage.topic': `${group}-configs`,
      'offset.storage.topic': `${group}-offsets`,
      'status.storage.topic': `${group}-statuses`,
      'config.storage.replication.factor': '-1',
      'offset.storage.replication.factor': '-1',
      'status.storage.replication.factor': '-1',
    },
  }),
};

/** A Connect worker in a spawned JVM, with a directory for its files and a client of its REST API. */
export class Worker {
  /** `connectors` makes the files that a standalone worker takes as arguments. */
  static async start(kafka, { mode, name, group = name, settings = {}, connectors = () => [] }) {
    const directory = await mkdtemp(join(tmpdir(), 'kafka-double-connect-'));
    const worker = new Worker(kafka, directory, await reservePort());
    const own = MODES[mode](group, worker.path);
    const files = [
      { ...COMMON, ...own.settings, listeners: worker.url, 'plugin.path': await fileConnectors(), ...settings },
      ...connectors(worker),
    ];
    const paths = files.map((_, index) => worker.path(`${index}.properties`));
    await Promise.all(files.map((file, index) => writeFile(paths[index], formatProperties(file))));
    worker.process = kafka.spawn(...(await javaCommand(own.main, paths)), { name });
    return worker;
  }

  constructor(kafka, directory, reservation) {
    Object.assign(this, { kafka, directory, reservation, url: `http://127.0.0.1:${reservation.port}` });
  }

  path = (file) => join(this.directory, file);
  write = (file, ...lines) => appendFile(this.path(file), lines.map((line) => `${line}\n`).join(''));
  lines = async (file) => (await readFile(this.path(file), 'utf8')).split('\n').slice(0, -1);

  /** Waits until `check` stops throwing. */
  until = (check) => this.kafka.waitFor(check, PATIENCE);
  healthy = () => this.until(() => this.call('GET', '/health'));

  /** Gives the answer's JSON, and throws unless it is a success. */
  async call(method, path, body) {
    const send = async () => {
      const headers = { 'content-type': 'application/json' };
      const response = await fetch(this.url + path, { method, headers, body: body && JSON.stringify(body) });
      return { status: response.status, text: await response.text() };
    };
    // A distributed worker answers 409 while its group rebalances.
    const attempt = () => send().then((answer) => answer.status !== 409 && answer);
    const answer = (await attempt()) || (await this.kafka.until(attempt, PATIENCE));
    if (answer.status >= 300) throw new Error(`${method} ${path} gave ${answer.status}: ${answer.text}`);
    return answer.text === '' ? undefined : JSON.parse(answer.text);
  }

  create({ name, ...config }) {
    return this.call('POST', '/connectors', { name, config });
  }

  /** The state of a connector, then that of each of its tasks. */
  async states(name) {
    const { connector, tasks } = await this.call('GET', `/connectors/${name}/status`);
    return [connector, ...tasks].map(({ state }) => state);
  }

  async offsets(name) {
    return (await this.call('GET', `/connectors/${name}/offsets`)).offsets;
  }

  /** A connector that copies the lines of the file `name` to the topic. */
  source = (name, topic, more) => ({
    name,
    'connector.class': 'FileStreamSource',
    file: this.path(name),
    topic,
    ...more,
  });
  /** A connector that copies the values of the topic to the file `name`. */
  sink = (name, topics, more) => ({
    name,
    'connector.class': 'FileStreamSink',
    file: this.path(name),
    topics,
    ...more,
  });

  async dispose() {
    await this.process.crash();
    await this.reservation.release();
    await rm(this.directory, { recursive: true, force: true });
  }
}
