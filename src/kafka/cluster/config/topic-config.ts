import type { ActingTopicKey } from './acting/index.js';
import type { BrokerConfig } from './broker-config.js';
import { TOPIC_SETTINGS } from './generated/topic-settings.js';
import { type Settings, topicSettings, type Value, type ValueOf } from './setting.js';
import { parseValue, valueProblem } from './values.js';

/** A topic's settings on one broker: its overrides, which must have been checked, over that broker's defaults. */
export class TopicConfig {
  /** Every append reads several settings. */
  private readonly parsed: Record<string, Value> = {};

  constructor(
    private readonly broker: BrokerConfig,
    readonly overrides: Settings,
  ) {}

  get<K extends ActingTopicKey>(key: K): ValueOf<(typeof TOPIC_SETTINGS)[K]> {
    const setting = TOPIC_SETTINGS[key];
    const text = this.overrides[key];
    if (text !== undefined) this.parsed[key] ??= parseValue(setting, text);
    const value = text === undefined ? this.broker.topicDefault(setting) : this.parsed[key];
    return value as ValueOf<(typeof TOPIC_SETTINGS)[K]>;
  }
}

/** Why Kafka refuses these overrides with INVALID_CONFIG, if it does. */
export function topicConfigProblem(overrides: Readonly<Record<string, string | null>>): string | undefined {
  for (const [key, text] of Object.entries(overrides)) {
    const setting = topicSettings.get(key);
    if (!setting) return `"${key}" is not a topic setting.`;
    const problem = text === null ? `"${key}" must have a value.` : valueProblem(key, setting, text);
    if (problem) return problem;
  }
  const { 'min.compaction.lag.ms': minLagMs, 'max.compaction.lag.ms': maxLagMs } = overrides;
  if (minLagMs && maxLagMs && Number(minLagMs) > Number(maxLagMs)) {
    return `"min.compaction.lag.ms" must be at most "max.compaction.lag.ms", which is ${maxLagMs}, not ${minLagMs}.`;
  }
  if (parseValue(TOPIC_SETTINGS['remote.storage.enable'], overrides['remote.storage.enable'] ?? null)) {
    return '"remote.storage.enable" must be false, as the brokers have no tiered storage.';
  }
  return undefined;
}
