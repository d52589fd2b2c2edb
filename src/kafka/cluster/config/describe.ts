import type { ResponseBody } from '../../protocol/apis.js';
import type { BrokerConfig } from './broker-config.js';
import { clientMetricsSettings } from './client-metrics.js';
import { brokerKeyOf, type GroupConfig, groupSettings } from './group-config.js';
import { baseKeyOf, brokerSettingOf } from './listener-keys.js';
import type { Loggers } from './loggers.js';
import { brokerSettings, type Setting, type Settings, topicSettings } from './setting.js';
import { canonicalText } from './values.js';

export type ConfigEntry = ResponseBody<'DescribeConfigs'>['results'][number]['configs'][number];
type Synonym = ConfigEntry['synonyms'][number];

const SOURCE_IDS = {
  topic: 1,
  broker: 2,
  cluster: 3,
  static: 4,
  default: 5,
  logger: 6,
  clientMetrics: 7,
  group: 8,
} as const;
const TYPE_IDS = { boolean: 1, string: 2, int: 3, short: 4, long: 5, double: 6, list: 7, class: 8, password: 9 };
const UNKNOWN_TYPE_ID = 0;

/** By each broker key, the keys that stand for the same topic setting. */
const FAMILIES = new Map(
  [...topicSettings.values()].reverse().flatMap(({ synonyms = [] }) => {
    const family = synonyms.map(([name]) => name);
    return family.map((name) => [name, family] as const);
  }),
);

/** Every setting of a topic with these overrides, as DescribeConfigs and CreateTopics show it. */
export function describeTopicConfig(broker: BrokerConfig, overrides: Settings): ConfigEntry[] {
  return [...topicSettings]
    .filter(([name, { internal }]) => !internal || name in overrides)
    .map(([name, setting]) => {
      const brokerKey = setting.synonyms?.[0]?.[0];
      const inherited = brokerKey === undefined ? [] : synonymsOf(broker, brokerKey);
      const override = overrides[name];
      if (override === undefined) return entry(name, setting, broker.topicDefaultText(setting), inherited);
      const value = canonicalText(setting, override);
      return entry(name, setting, value, [{ name, value, source: SOURCE_IDS.topic }, ...inherited]);
    });
}

export function describeGroupConfig(broker: BrokerConfig, group: GroupConfig): ConfigEntry[] {
  return Array.from(groupSettings, ([name, setting]) => {
    const value = canonicalText(setting, group.text(name) ?? '');
    const own = name in group.overrides ? [{ name, value, source: SOURCE_IDS.group }] : [];
    const brokerKey = brokerKeyOf(name);
    const ownDefault = group.ownDefault(name);
    const inherited =
      brokerKey && ownDefault === undefined
        ? synonymsOf(broker, brokerKey)
        : [{ name, value: ownDefault ?? setting.default, source: SOURCE_IDS.default }];
    return entry(name, setting, value, [...own, ...inherited]);
  });
}

export function describeSubscription(settings: Settings): ConfigEntry[] {
  return Array.from(clientMetricsSettings, ([name, setting]) => {
    const value = canonicalText(setting, settings[name] ?? String(setting.default));
    return entry(name, setting, value, name in settings ? [{ name, value, source: SOURCE_IDS.clientMetrics }] : []);
  });
}

export function describeLoggers(loggers: Loggers): ConfigEntry[] {
  return loggers.levels().map(([name, value]) => ({
    ...entry(name, undefined, null, []),
    value,
    isSensitive: false,
    configSource: SOURCE_IDS.logger,
    documentation: '',
  }));
}

/** Every setting of one broker, and whatever else it was given. */
export function describeBrokerConfig(broker: BrokerConfig): ConfigEntry[] {
  const shown = [...brokerSettings].filter(([, { internal, dynamicOnly }]) => !internal && !dynamicOnly);
  const given = (['static', 'cluster', 'broker'] as const).flatMap((source) =>
    Object.keys(broker.settingsFrom(source)),
  );
  return [...new Set([...shown.map(([name]) => name), ...given])].map((name) => {
    const setting = brokerSettings.get(name);
    const text = broker.text(name);
    const value = setting && text !== null ? canonicalText(setting, text) : text;
    return brokerEntry(name, value, synonymsOf(broker, name));
  });
}

/** Only what was set for the whole cluster. */
export function describeClusterConfig(broker: BrokerConfig): ConfigEntry[] {
  return Object.entries(broker.settingsFrom('cluster')).map(([name, value]) => {
    const synonyms = synonymsOf(broker, name).filter(({ source }) => source === SOURCE_IDS.cluster);
    return brokerEntry(name, value, synonyms);
  });
}

/** Kafka calls a listener's own setting read-only, although it can be changed. */
function brokerEntry(name: string, value: string | null, synonyms: Synonym[]): ConfigEntry {
  return { ...entry(name, brokerSettingOf(name), value, synonyms), readOnly: !brokerSettings.get(name)?.dynamic };
}

function entry(name: string, setting: Setting | undefined, value: string | null, synonyms: Synonym[]): ConfigEntry {
  // Kafka cannot tell whether a key that it does not know holds a secret.
  const isSensitive = !setting || setting.type === 'password';
  return {
    name,
    value: isSensitive ? null : value,
    readOnly: false,
    configSource: synonyms[0]?.source ?? SOURCE_IDS.default,
    isSensitive,
    synonyms: isSensitive ? synonyms.map((synonym) => ({ ...synonym, value: null })) : synonyms,
    configType: setting ? TYPE_IDS[setting.type] : UNKNOWN_TYPE_ID,
    documentation: null,
  };
}

/** Kafka's chain starts at the first value under this very key. So `log.retention.hours` alone explains nothing. */
function synonymsOf(broker: BrokerConfig, key: string): Synonym[] {
  const origins = broker.origins(sameSettingAs(key));
  const start = origins.findIndex((origin) => origin.key === key);
  const chain = start < 0 ? [] : origins.slice(start);
  return chain.map(({ key: name, text: value, source }) => ({ name, value, source: SOURCE_IDS[source] }));
}

function sameSettingAs(key: string): string[] {
  if (baseKeyOf(key) !== key) return [key, baseKeyOf(key)];
  if (key === 'log.flush.scheduler.interval.ms') return [key];
  return FAMILIES.get(key) ?? [key];
}
