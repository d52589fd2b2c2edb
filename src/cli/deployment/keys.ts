import { actingBrokerKeys } from '../../kafka/cluster/config/effects.js';
import { brokerSettingOf } from '../../kafka/cluster/config/listener-keys.js';
import type { Deployment } from './deployment.js';

/** Keys of older releases, and those that have taken their place. */
const RENAMED: Readonly<Record<string, readonly string[]>> = {
  'delegation.token.master.key': ['delegation.token.secret.key'],
  'log.message.timestamp.difference.max.ms': [
    'log.message.timestamp.before.max.ms',
    'log.message.timestamp.after.max.ms',
  ],
};

/** What said where a broker is, before there were listeners. */
export const OLD_ADDRESS_KEYS = ['host.name', 'port', 'advertised.host.name', 'advertised.port'] as const;

/** Of ZooKeeper, of old formats, and of Confluent's additions. */
export const FOREIGN_KEYS =
  /^(zookeeper|confluent|ldap|kafka\.rest)\.|^(inter\.broker\.protocol|log\.message\.format)\.version$/;

/** Whether Kafka 4.3.1 knows it. */
export function isCurrentKey(key: string): boolean {
  return brokerSettingOf(key) !== undefined || actingBrokerKeys.has(key);
}

/** Whether it is known to have a place in some broker's settings. */
export function isBrokerKey(key: string): boolean {
  const isOld = Object.hasOwn(RENAMED, key) || OLD_ADDRESS_KEYS.some((old) => old === key);
  return isCurrentKey(key) || isOld || FOREIGN_KEYS.test(key);
}

export function renameOldKeys(deployment: Deployment): void {
  for (const [old, successors] of Object.entries(RENAMED)) {
    const property = deployment.propertyOf(old);
    if (!property || deployment.take(old) === undefined) continue;
    for (const key of successors) if (!deployment.keys.includes(key)) deployment.set(key, property);
  }
}
