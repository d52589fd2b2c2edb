import type { ActingBrokerKey } from './acting/index.js';
import { BROKER_SETTINGS } from './generated/broker-settings.js';
import { brokerSettings, type Setting, type Settings, type Value, type ValueOf } from './setting.js';
import { canonicalText, parseValue } from './values.js';

export type BrokerSource = 'broker' | 'cluster' | 'static' | 'default';

/** A value that one source has for one key. */
export interface Origin {
  readonly key: string;
  readonly text: string;
  readonly source: BrokerSource;
}

const SOURCES: readonly BrokerSource[] = ['broker', 'cluster', 'static', 'default'];

/** A broker's settings. They must have been checked, and each is parsed when it is first read. */
export class BrokerConfig {
  private readonly layers: Record<Exclude<BrokerSource, 'default'>, Settings>;
  private readonly values = new Map<string, Value>();
  private readonly topicDefaults = new Map<Setting, Value>();

  constructor(staticSettings: Settings) {
    this.layers = { broker: {}, cluster: {}, static: staticSettings };
  }

  get<K extends ActingBrokerKey>(key: K): ValueOf<(typeof BROKER_SETTINGS)[K]> {
    if (!this.values.has(key)) this.values.set(key, parseValue(BROKER_SETTINGS[key], this.text(key)));
    return this.values.get(key) as ValueOf<(typeof BROKER_SETTINGS)[K]>;
  }

  /** Replaces the dynamic settings: the whole cluster's defaults, and over them this broker's own. */
  setDynamic(cluster: Settings, broker: Settings = {}): void {
    Object.assign(this.layers, { cluster, broker });
    this.values.clear();
    this.topicDefaults.clear();
  }

  settingsFrom(source: Exclude<BrokerSource, 'default'>): Settings {
    return this.layers[source];
  }

  /** The value in force, as it was written. */
  text(key: string): string | null {
    return this.origins([key])[0]?.text ?? null;
  }

  /** Every value that any source has for these keys, strongest first. */
  origins(keys: readonly string[]): Origin[] {
    const origins: Origin[] = [];
    for (const source of SOURCES) {
      for (const key of keys) {
        const text = source === 'default' ? brokerSettings.get(key)?.default : this.layers[source][key];
        if (typeof text === 'string') origins.push({ key, text, source });
      }
    }
    return origins;
  }

  /** What a topic setting is where the topic does not override it. */
  topicDefault(setting: Setting): Value {
    if (!this.topicDefaults.has(setting)) {
      this.topicDefaults.set(setting, parseValue(setting, this.topicDefaultText(setting)));
    }
    return this.topicDefaults.get(setting) ?? null;
  }

  topicDefaultText(setting: Setting): string | null {
    for (const [key, factor] of setting.synonyms ?? []) {
      const text = this.text(key);
      if (text === null) continue;
      if (setting.type !== 'long') return canonicalText(setting, text);
      // Any negative retention means "for ever", which a topic spells -1.
      if (setting.min === -1 && Number(text) < 0) return '-1';
      return (BigInt(text.trim()) * BigInt(factor)).toString();
    }
    return setting.default;
  }
}
