import { InvalidOptionError } from '../../../base/errors.js';
import { nearest } from '../../../base/nearest.js';
import { DEFAULT_FEATURE_LEVELS } from '../features.js';
import { ALLOW_IF_NO_ACL, SUPER_USERS } from '../security/acl/authorizer.js';
import { ACTING_BROKER_KEYS, ACTING_TOPIC_KEYS } from './acting/index.js';
import { disagreement } from './agreement.js';
import { BrokerConfig } from './broker-config.js';
import { brokerSettingOf } from './listener-keys.js';
import { brokerSettings, type Settings, topicSettings } from './setting.js';
import { topicConfigProblem } from './topic-config.js';
import { valueProblem } from './values.js';

export interface CheckOptions {
  /** Whether to refuse a key that Kafka knows but that would change nothing in the double. */
  readonly mustAct: boolean;
}

/** Kafka hands these to its authorizer, and does not define them itself. */
const AUTHORIZER_KEYS: readonly string[] = [SUPER_USERS, ALLOW_IF_NO_ACL];

/** What `startKafka` has options of its own for. */
const OPTIONS_FOR_KEYS: readonly (readonly [RegExp, string])[] = [
  [/^advertised\.listeners$/, 'advertise'],
  [/^listener(s$|\.)/, 'security.listeners'],
  [/^ssl\.(client\.auth|key|truststore)/, 'security.tls'],
  [/^sasl\.enabled\.mechanisms$/, 'security.mechanisms'],
  [/^sasl\.jaas\.config$/, 'security.users'],
  [/^(node|broker)\.id$/, 'brokers'],
  [/^broker\.rack$/, 'racks'],
];

export const actingTopicKeys: ReadonlySet<string> = new Set(ACTING_TOPIC_KEYS);
export const actingBrokerKeys: ReadonlySet<string> = new Set([
  ...ACTING_BROKER_KEYS,
  ...AUTHORIZER_KEYS,
  ...ACTING_TOPIC_KEYS.flatMap(brokerKeysFor),
]);

/** Throws `InvalidOptionError` for the `config` option. */
export function checkBrokerSettings(settings: Settings, { mustAct }: CheckOptions): void {
  for (const [key, text] of Object.entries(settings)) {
    const problem = brokerProblem(key, text) ?? (mustAct ? idleProblem(key, actingBrokerKeys) : undefined);
    if (problem) throw new InvalidOptionError('config', problem);
  }
}

/** Throws where a broker would refuse to start with all of these together. Each must have been checked. */
export function checkSettingsAgree(settings: Settings): void {
  const problem = Object.keys(settings).length > 0 && disagreement(new BrokerConfig(settings));
  if (problem) throw new InvalidOptionError('config', problem);
}

export function checkTopicSettings(settings: Settings, optionName: string, { mustAct }: CheckOptions): void {
  const keys = Object.keys(settings);
  const unknown = keys.find((key) => !topicSettings.has(key));
  const problem =
    (unknown === undefined ? topicConfigProblem(settings) : unknownTopicKeyProblem(unknown)) ??
    (mustAct ? keys.map((key) => idleProblem(key, actingTopicKeys)).find(Boolean) : undefined);
  if (problem) throw new InvalidOptionError(optionName, problem);
}

function brokerKeysFor(topicKey: string): string[] {
  return topicSettings.get(topicKey)?.synonyms?.map(([key]) => key) ?? [];
}

function brokerProblem(key: string, text: string): string | undefined {
  if (AUTHORIZER_KEYS.includes(key)) return undefined;
  const setting = brokerSettingOf(key);
  if (setting?.dynamicOnly) return `"${key}" can only be set on a running broker.`;
  if (setting) return valueProblem(key, setting, text);
  if (Object.hasOwn(DEFAULT_FEATURE_LEVELS, key)) return `"${key}" is a feature. Put it in the option "features".`;
  if (!topicSettings.has(key)) return `"${key}" is not a broker setting.${suggestion(key, brokerSettings.keys())}`;
  const [brokerKey] = brokerKeysFor(key);
  const alternative = brokerKey ? `, or set "${brokerKey}" for all topics` : '';
  return `"${key}" is a topic setting. Put it in a topic's config${alternative}.`;
}

function unknownTopicKeyProblem(key: string): string {
  if (!brokerSettings.has(key)) return `"${key}" is not a topic setting.${suggestion(key, topicSettings.keys())}`;
  const topicKey = [...topicSettings.keys()].find((candidate) => brokerKeysFor(candidate).includes(key));
  const alternative = topicKey ? `, or set "${topicKey}" for this topic` : '';
  return `"${key}" is a broker setting. Put it in the cluster's config${alternative}.`;
}

function suggestion(key: string, known: Iterable<string>): string {
  const candidate = nearest(key, known);
  return candidate ? ` Did you mean "${candidate}"?` : '';
}

function idleProblem(key: string, acting: ReadonlySet<string>): string | undefined {
  if (acting.has(key)) return undefined;
  const option = OPTIONS_FOR_KEYS.find(([keys]) => keys.test(key))?.[1];
  const advice = option ? `Use the option "${option}".` : 'Leave it out, or run this test on real Kafka.';
  return `"${key}" would do nothing in the double. ${advice}`;
}
