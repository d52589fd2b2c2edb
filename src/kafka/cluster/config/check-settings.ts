import { InvalidOptionError } from '../../../base/errors.js';
import { nearest } from '../../../base/nearest.js';
import { DEFAULT_FEATURE_LEVELS } from '../features.js';
import { disagreement } from './agreement.js';
import { BrokerConfig } from './broker-config.js';
import {
  AUTHORIZER_KEYS,
  actingBrokerKeys,
  actingTopicKeys,
  brokerKeysFor,
  isHarmlessForBroker,
  isHarmlessForTopic,
  unmodelledProblem,
} from './effects.js';
import { baseKeyOf, brokerSettingOf } from './listener-keys.js';
import { brokerSettings, type Settings, topicSettings } from './setting.js';
import { topicConfigProblem } from './topic-config.js';
import { valueProblem } from './values.js';

export interface CheckOptions {
  /** Whether to refuse a setting that would matter on Kafka, and that the double does not model. */
  readonly mustAct: boolean;
}

const ADVICE = 'Leave it out, or run this test on real Kafka.';

/** What `startKafka` has options of its own for. */
const OPTIONS_FOR_KEYS: readonly (readonly [RegExp, string])[] = [
  [/^advertised\.listeners$/, 'advertise'],
  [/^listener(s$|\.)/, 'security.listeners'],
  [/^ssl\.(client\.auth|key\.|keystore|truststore)/, 'security.tls'],
  [/^sasl\.enabled\.mechanisms$/, 'security.mechanisms'],
  [/^sasl\.jaas\.config$/, 'security.users'],
  [/^(node|broker)\.id$/, 'brokers'],
  [/^broker\.rack$/, 'racks'],
];

/** Throws `InvalidOptionError` for the `config` option. */
export function checkBrokerSettings(settings: Settings, { mustAct }: CheckOptions): void {
  for (const [key, text] of Object.entries(settings)) {
    const problem = brokerProblem(key, text) ?? (mustAct ? brokerModelProblem(key, text) : undefined);
    if (problem) throw new InvalidOptionError('config', problem);
  }
}

/** Throws where a broker would refuse to start with all of these together. Each must have been checked. */
export function checkSettingsAgree(settings: Settings): void {
  const problem = Object.keys(settings).length > 0 && disagreement(new BrokerConfig(settings));
  if (problem) throw new InvalidOptionError('config', problem);
}

export function checkTopicSettings(settings: Settings, optionName: string, { mustAct }: CheckOptions): void {
  const unknown = Object.keys(settings).find((key) => !topicSettings.has(key));
  const problem =
    (unknown === undefined ? topicConfigProblem(settings) : unknownTopicKeyProblem(unknown)) ??
    (mustAct ? Object.entries(settings).map(topicModelProblem).find(Boolean) : undefined);
  if (problem) throw new InvalidOptionError(optionName, problem);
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

function brokerModelProblem(key: string, text: string): string | undefined {
  if (actingBrokerKeys.has(key) || isHarmlessForBroker(key, text)) return undefined;
  const option = optionFor(key);
  return option
    ? `"${key}" would do nothing in the double. Use the option "${option}".`
    : `${unmodelledProblem(key)} ${ADVICE}`;
}

function topicModelProblem([key, text]: [string, string]): string | undefined {
  return actingTopicKeys.has(key) || isHarmlessForTopic(key, text) ? undefined : `${unmodelledProblem(key)} ${ADVICE}`;
}

/** The option of `startKafka` that takes a setting's place. */
export function optionFor(key: string): string | undefined {
  return OPTIONS_FOR_KEYS.find(([keys]) => keys.test(baseKeyOf(key)))?.[1];
}
