import { disagreement, localRetentionProblem } from './agreement.js';
import { BrokerConfig } from './broker-config.js';
import { baseKeyOf, brokerSettingOf } from './listener-keys.js';
import type { Settings } from './setting.js';
import { valueProblem } from './values.js';

export type BrokerScope = 'cluster' | 'broker';

const STORE_KEY = /^ssl\.(key\.password|keystore\.|truststore\.)/;
const CLUSTER_WIDE_LISTENER_KEYS = ['max.connections', 'max.connection.creation.rate', 'num.network.threads'];
const THREAD_COUNTS = [
  'background.threads',
  'log.cleaner.threads',
  'num.io.threads',
  'num.network.threads',
  'num.recovery.threads.per.data.dir',
  'num.replica.fetchers',
];

/** Why a running broker refuses these as all the dynamic settings of one scope. */
export function dynamicBrokerProblem(
  current: BrokerConfig,
  settings: Settings,
  scope: BrokerScope,
): string | undefined {
  for (const [key, text] of Object.entries(settings)) {
    const problem = keyProblem(key, text, scope);
    if (problem) return problem;
  }
  const next = new BrokerConfig(current.settingsFrom('static'));
  if (scope === 'cluster') next.setDynamic(settings, current.settingsFrom('broker'));
  else next.setDynamic(current.settingsFrom('cluster'), settings);
  return disagreement(next) ?? localRetentionProblem(next) ?? threadCountProblem(current, next);
}

/** A key that Kafka does not know may be a plug-in's, and passes. */
function keyProblem(key: string, text: string, scope: BrokerScope): string | undefined {
  const baseKey = baseKeyOf(key);
  const setting = brokerSettingOf(key);
  const isOfListener = baseKey !== key;
  if (setting && !isOfListener && !setting.dynamic) return `"${key}" cannot be changed while a broker runs.`;
  if (setting && STORE_KEY.test(key)) return `"${key}" can only be changed as listener.name.<listener>.${key}.`;
  const isPerBroker = isOfListener ? !CLUSTER_WIDE_LISTENER_KEYS.includes(baseKey) : setting?.dynamic === 'per-broker';
  if (isPerBroker && scope === 'cluster') return `"${key}" can only be set for one broker.`;
  return setting && valueProblem(key, setting, text);
}

function threadCountProblem(current: BrokerConfig, next: BrokerConfig): string | undefined {
  for (const key of THREAD_COUNTS) {
    const [before, after] = [Number(current.text(key)), Number(next.text(key))];
    if (after === before || (after >= Math.max(1, Math.floor(before / 2)) && after <= 2 * before)) continue;
    return `"${key}" is ${before}, and one change may at most halve or double it, not make it ${after}.`;
  }
  return undefined;
}
