import type { TopicOptions } from '../../api/handles/types.js';
import { UsageError } from '../usage-error.js';
import { type Environment, IMAGE_VARIABLES } from './environment.js';

const TOPIC = /^([\w.-]+):([1-9]\d{0,4}):([1-9]\d{0,4})(?::([a-z,]+))?$/;

/** As Bitnami's image reads them. */
export function readImageUsers(env: Environment): Record<string, string> {
  const { users, passwords } = IMAGE_VARIABLES;
  const [names = [], secrets = []] = [users, passwords].map((name) => env[name]?.split(/[,; ]+/).filter(Boolean));
  if (names.length !== secrets.length) throw new UsageError(`${passwords}: expected one for each of ${users}.`);
  return Object.fromEntries(names.map((name, index) => [name, String(secrets[index])]));
}

/** As wurstmeister's image reads them, with no more replicas than there are brokers. */
export function readImageTopics(env: Environment, brokerCount: number): Record<string, TopicOptions> {
  const { topics, topicSeparator } = IMAGE_VARIABLES;
  const entries = env[topics]?.split(env[topicSeparator] || ',').map((text) => text.trim()) ?? [];
  // An app may have a switch of this name.
  if (!env[topics]?.includes(':')) return {};
  const read = (text: string): [string, TopicOptions] => {
    const [, name, partitions, replicas, policy] = TOPIC.exec(text) ?? [];
    if (name === undefined) {
      throw new UsageError(`${topics}: expected topics such as orders:3:1, but got ${JSON.stringify(text)}.`);
    }
    const sizes = { partitions: Number(partitions), replicas: Math.min(Number(replicas), brokerCount) };
    return [name, { ...sizes, ...(policy && { config: { 'cleanup.policy': policy } }) }];
  };
  return Object.fromEntries(entries.filter(Boolean).map(read));
}
