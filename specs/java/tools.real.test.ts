import { startKafka } from 'kafka-double';
import 'kafka-double/vitest';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { reservePort } from '../../src/targets/real/ports.js';
import { startServe } from '../support/serve.js';
import { openToolbox } from '../support/toolbox.js';
import { clusterTools } from './tools/cluster.js';
import { groupTools } from './tools/groups.js';
import { security, securityTools } from './tools/security.js';
import { topicTools } from './tools/topics.js';

const PATIENCE_MS = 60_000;
const config = {
  'delegation.token.secret.key': 'only for this test',
  'offsets.topic.num.partitions': 1,
  'transaction.state.log.num.partitions': 1,
  'share.coordinator.state.topic.num.partitions': 1,
  'group.share.heartbeat.interval.ms': 200,
  'group.share.min.heartbeat.interval.ms': 200,
  'group.share.assignment.interval.ms': 0,
  'group.streams.assignment.interval.ms': 0,
  'group.streams.initial.rebalance.delay.ms': 0,
};

/** Each gives a handle on a cluster with the brokers 0 and 1, and the addresses of its two listeners. */
const targets = {
  async serve(toolbox) {
    const [first, second] = [await reservePort(), await reservePort()];
    const listeners = { ...security.listeners, SASL_PLAINTEXT: { port: [first.port, second.port] } };
    const settings = Object.entries(config).flatMap(([key, value]) => ['--config', `${key}=${value}`]);
    const securityFile = await toolbox.file({ ...security, listeners });
    const server = await startServe('--broker-ids', '0,1', '--security', securityFile, ...settings);
    const kafka = await startKafka({ target: server.bootstrap });
    const stop = () => kafka.stop().finally(() => Promise.all([server.stop(), first.release(), second.release()]));
    return { kafka, plain: server.bootstrap, sasl: `127.0.0.1:${first.port}`, stop };
  },
  async real() {
    const kafka = await startKafka({ target: 'real', brokers: [0, 1], config, security });
    const [sasl] = kafka.clientSettings({ listener: 'SASL_PLAINTEXT' }).brokers;
    return { kafka, plain: kafka.brokers.join(), sasl, stop: () => kafka.stop() };
  },
};

describe.for(Object.keys(targets))("Kafka's tools against %s", (target) => {
  let cluster;
  let toolbox;
  beforeAll(async () => {
    toolbox = await openToolbox();
    cluster = await targets[target](toolbox);
  });
  afterAll(() => Promise.all([toolbox?.close(), cluster?.stop()]));

  function through(listener) {
    /** Runs a tool that must succeed, and gives what it printed. Some report a failure with the exit code 0. */
    async function run(line, input) {
      const { code, out, err } = await toolbox.run(cluster[listener], line, input);
      const failure = /^Error.*|Exception.*/m.exec(out)?.[0];
      expect({ code, failure }, `${line}\n${out}\n${err}`).toEqual({ code: 0 });
      return out;
    }
    return {
      run,
      /** For what takes a moment to reach every broker. */
      shows: (line, expected) => vi.waitFor(async () => expect(await run(line)).toMatch(expected), PATIENCE_MS),
      /** Everything that a tool printed, whether or not it succeeded. */
      attempt: async (line) => Object.values(await toolbox.run(cluster[listener], line)).join('\n'),
    };
  }

  const bench = {
    ...through('plain'),
    signedIn: through('sasl'),
    file: (content) => toolbox.file(content),
    cluster: () => cluster,
  };
  for (const tools of [topicTools, groupTools, clusterTools, securityTools]) tools(test.sequential, bench);
});
