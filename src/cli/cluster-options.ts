import type { TopicOptions } from '../api/handles/types.js';
import type { KafkaOptions } from '../api/kafka.js';
import { ALLOW_IF_NO_ACL, SUPER_USERS } from '../kafka/cluster/security/acl/authorizer.js';
import { badValue, type CommandLine } from './command-line.js';
import { hintFor, takeBrokerSettings } from './deployment/broker-settings.js';
import type { Deployment } from './deployment/deployment.js';
import type { Environment } from './deployment/environment.js';
import { readImageTopics } from './deployment/image-variables.js';
import { settleListenerSettings } from './deployment/listener-settings.js';
import { type NetworkOptions, readNetworkOptions } from './network-options.js';
import { UsageError } from './usage-error.js';

const HISTORY_LIMIT = 10_000;
export const MOST_BROKERS = 1000;
/** No topic may have smaller segments. */
const MEGABYTE = 1024 * 1024;

/** Only closed segments are cleaned, and Kafka's 100 MB of tiny batches would take gigabytes of memory. */
const INTERNAL_SEGMENTS = {
  'offsets.topic.segment.bytes': MEGABYTE,
  'transaction.state.log.segment.bytes': MEGABYTE,
  'share.coordinator.state.topic.segment.bytes': MEGABYTE,
};

/** Settings that a config file may hold, and that have flags of their own. */
const FLAG_OF_SETTING = new Map([
  ['listeners', '--port and --host'],
  ['advertised.listeners', '--advertise'],
  ['node.id', '--broker-ids'],
  ['broker.id', '--broker-ids'],
]);

export type ClusterOptions = KafkaOptions & NetworkOptions;

/** What the flags, the variables and the file ask of `startKafka`, which checks the rest. */
export async function readClusterOptions(
  line: CommandLine,
  deployment: Deployment,
  env: Environment,
): Promise<ClusterOptions> {
  const flagged = readConfigFlags(line);
  for (const key of Object.keys(flagged)) deployment.take(key);
  const brokers = readBrokerIds(line, deployment);
  const rack = deployment.take('broker.rack');
  const network = await readNetworkOptions(line, deployment, env);
  const version = line.text('kafka-version') as KafkaOptions['version'];
  settleListenerSettings(deployment, network.security ?? {});
  const deployed = takeBrokerSettings(deployment, brokers.length);
  const hasAuthorizer = { ...deployed, ...flagged }['authorizer.class.name'] || network.security?.acls;
  if (!hasAuthorizer) dropAclSettings(deployment, deployed);
  return {
    target: 'double',
    ...network,
    ...(version && { version }),
    ...(rack && { racks: brokers.map(() => rack) }),
    brokers,
    topics: { ...readImageTopics(env, brokers.length), ...readTopics(line) },
    config: { ...INTERNAL_SEGMENTS, ...deployed, ...flagged },
    clock: line.choice('clock', ['real', 'manual']) ?? 'real',
    historyLimit: line.integer('history-limit', 1) ?? HISTORY_LIMIT,
  };
}

function readBrokerIds(line: CommandLine, deployment: Deployment): number[] {
  const count = line.integer('brokers', 1, MOST_BROKERS);
  const listed = line.text('broker-ids');
  const [nodeId, brokerId] = ['node.id', 'broker.id'].map((key) => takeId(deployment, key));
  if (listed === undefined) return Array.from({ length: count ?? 1 }, (_, index) => (nodeId ?? brokerId ?? 1) + index);
  if (!/^\d+(\s*,\s*\d+)*$/.test(listed)) throw badValue('broker-ids', 'ids such as 0,1,2', listed);
  const ids = [...new Set(listed.split(',').map(Number))].sort((a, b) => a - b);
  if (ids.length !== listed.split(',').length) throw badValue('broker-ids', 'each id once', listed);
  if (count !== undefined && count !== ids.length)
    throw badValue('broker-ids', `${count} ids, as --brokers says`, listed);
  return ids;
}

function takeId(deployment: Deployment, key: string): number | undefined {
  const text = deployment.take(key);
  // With ZooKeeper, -1 asked for any id.
  if (text === undefined || text === '-1') return undefined;
  if (/^\d{1,9}$/.test(text)) return Number(text);
  throw deployment.error(key, `"${key}" must be a whole number from 0 up, not "${text}".${hintFor(text)}`);
}

export function readTopics(line: CommandLine): Record<string, TopicOptions> {
  const topics = new Map<string, TopicOptions>();
  for (const text of line.all('topic')) {
    const [, name, partitions] = /^([^:,]+)(?::([1-9]\d{0,4}))?$/.exec(text) ?? [];
    if (name === undefined) throw badValue('topic', 'one topic such as orders, or orders:3 with its partitions', text);
    if (topics.has(name)) throw new UsageError(`--topic ${name} is given twice. Keep one.`);
    topics.set(name, partitions ? { partitions: Number(partitions) } : {});
  }
  return Object.fromEntries(topics);
}

function readConfigFlags(line: CommandLine): Record<string, string> {
  const config = line.pairs('config', 'num.partitions=3');
  for (const [key, flags] of FLAG_OF_SETTING) {
    if (key in config) throw new UsageError(`--config: for "${key}", use ${flags}, or put it in a --config-file.`);
  }
  return config;
}

function dropAclSettings(deployment: Deployment, settings: Record<string, string>): void {
  for (const key of [SUPER_USERS, ALLOW_IF_NO_ACL]) {
    if (key in settings) deployment.ignore(key, 'no effect without authorizer.class.name');
    delete settings[key];
  }
}
