import { BROKER_SETTINGS } from './generated/broker-settings.js';
import { TOPIC_SETTINGS } from './generated/topic-settings.js';

export type SettingType = 'boolean' | 'string' | 'int' | 'short' | 'long' | 'double' | 'list' | 'class' | 'password';

/** What Kafka defines for one key. */
export interface Setting {
  readonly type: SettingType;
  readonly default: string | null;
  /** DescribeConfigs shows it only where it was set. */
  readonly internal?: true;
  readonly min?: number;
  readonly max?: number;
  /** Of a list, what each item may be. */
  readonly oneOf?: readonly string[];
  readonly anyCase?: true;
  readonly nonEmpty?: true;
  /** A list with no empty item, and none twice. */
  readonly distinct?: true;
  /** Kafka checks it with code of its own, which no table can hold. */
  readonly ownRule?: true;
  /** Of a broker setting, where it can be changed while the broker runs. */
  readonly dynamic?: 'cluster-wide' | 'per-broker';
  readonly dynamicOnly?: true;
  /** Of a topic setting, the broker settings that supply its default, first one first, and what turns their unit into its. */
  readonly synonyms?: readonly (readonly [key: string, factor: number])[];
}

/** Values as they are written, by key. */
export type Settings = Readonly<Record<string, string>>;

export type Value = boolean | number | string | readonly string[] | null;

export type ValueOf<S extends Setting> =
  | (null extends S['default'] ? null : never)
  | (S extends { type: 'boolean' }
      ? boolean
      : S extends { type: 'int' | 'short' | 'long' | 'double' }
        ? number
        : S extends { type: 'list' }
          ? readonly string[]
          : S extends { oneOf: readonly (infer Choice)[]; anyCase?: never }
            ? Choice
            : string);

export const brokerSettings: ReadonlyMap<string, Setting> = new Map(Object.entries(BROKER_SETTINGS));
export const topicSettings: ReadonlyMap<string, Setting> = new Map(Object.entries(TOPIC_SETTINGS));
