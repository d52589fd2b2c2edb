import type { BrokerConfig } from './broker-config.js';
import { BROKER_SETTINGS } from './generated/broker-settings.js';
import { parseOffsetReset } from './offset-reset.js';
import { brokerSettings, type Setting, type Settings, type ValueOf } from './setting.js';
import { parseValue, valueProblem } from './values.js';

const GROUP_SETTINGS = {
  'consumer.assignment.interval.ms': BROKER_SETTINGS['group.consumer.assignment.interval.ms'],
  'consumer.heartbeat.interval.ms': BROKER_SETTINGS['group.consumer.heartbeat.interval.ms'],
  'consumer.session.timeout.ms': BROKER_SETTINGS['group.consumer.session.timeout.ms'],
  'share.assignment.interval.ms': BROKER_SETTINGS['group.share.assignment.interval.ms'],
  'share.auto.offset.reset': { type: 'string', default: 'latest' },
  'share.delivery.count.limit': { type: 'int', default: '5', min: 2 },
  'share.heartbeat.interval.ms': BROKER_SETTINGS['group.share.heartbeat.interval.ms'],
  'share.isolation.level': {
    type: 'string',
    default: 'read_uncommitted',
    oneOf: ['read_committed', 'read_uncommitted'],
  },
  'share.partition.max.record.locks': BROKER_SETTINGS['group.share.partition.max.record.locks'],
  'share.record.lock.duration.ms': BROKER_SETTINGS['group.share.record.lock.duration.ms'],
  'share.renew.acknowledge.enable': { type: 'boolean', default: 'true' },
  'share.session.timeout.ms': BROKER_SETTINGS['group.share.session.timeout.ms'],
  'streams.assignment.interval.ms': BROKER_SETTINGS['group.streams.assignment.interval.ms'],
  'streams.heartbeat.interval.ms': BROKER_SETTINGS['group.streams.heartbeat.interval.ms'],
  'streams.initial.rebalance.delay.ms': BROKER_SETTINGS['group.streams.initial.rebalance.delay.ms'],
  'streams.num.standby.replicas': BROKER_SETTINGS['group.streams.num.standby.replicas'],
  'streams.session.timeout.ms': BROKER_SETTINGS['group.streams.session.timeout.ms'],
} as const;

export type GroupKey = keyof typeof GROUP_SETTINGS;

export const groupSettings: ReadonlyMap<string, Setting> = new Map(Object.entries(GROUP_SETTINGS));

/** The broker setting that a group setting inherits from, if there is one. */
export function brokerKeyOf(groupKey: string): string | undefined {
  return brokerSettings.has(`group.${groupKey}`) ? `group.${groupKey}` : undefined;
}

/** A group's settings on one broker: its overrides, which must have been checked, over that broker's defaults. */
export class GroupConfig {
  constructor(
    private readonly broker: BrokerConfig,
    readonly overrides: Settings,
    private readonly defaults?: Settings,
  ) {}

  get<K extends GroupKey>(key: K): ValueOf<(typeof GROUP_SETTINGS)[K]> {
    return parseValue(GROUP_SETTINGS[key], this.text(key)) as ValueOf<(typeof GROUP_SETTINGS)[K]>;
  }

  /** The value in force, as it was written. */
  text(key: string): string | null {
    return (
      this.overrides[key] ??
      this.ownDefault(key) ??
      this.broker.text(`group.${key}`) ??
      groupSettings.get(key)?.default ??
      null
    );
  }

  /** What the group has in place of Kafka's default, unless the broker was given a value. */
  ownDefault(key: string): string | undefined {
    const text = this.defaults?.[key];
    return text !== undefined && this.broker.origins([`group.${key}`]).length <= 1 ? text : undefined;
  }
}

/** Why Kafka refuses these overrides with INVALID_CONFIG, if it does. */
export function groupConfigProblem(broker: BrokerConfig, overrides: Settings): string | undefined {
  for (const [key, text] of Object.entries(overrides)) {
    const setting = groupSettings.get(key);
    if (!setting) return `"${key}" is not a group setting.`;
    const problem = valueProblem(key, { ...setting, ...boundsOf(broker, key) }, text);
    if (problem) return problem;
  }
  const config = new GroupConfig(broker, overrides);
  const reset = config.get('share.auto.offset.reset');
  if (parseOffsetReset(reset) === undefined) {
    return `"share.auto.offset.reset" must be earliest, latest or like by_duration:PT1H, not ${JSON.stringify(reset)}.`;
  }
  const kind = (['consumer', 'share', 'streams'] as const).find(
    (one) => config.get(`${one}.session.timeout.ms`) <= config.get(`${one}.heartbeat.interval.ms`),
  );
  return kind && `"${kind}.session.timeout.ms" must be greater than "${kind}.heartbeat.interval.ms".`;
}

/** The broker's bounds for `share.session.timeout.ms` are `group.share.min.session.timeout.ms` and its like. */
export function boundKeyOf(key: string, bound: 'min' | 'max'): string {
  return `group.${key.replace(/\.(num\.)?/, `.${bound}.`)}`;
}

export function boundsOf(broker: BrokerConfig, key: string): { min?: number; max?: number } {
  const bounds = (['min', 'max'] as const).flatMap((bound) => {
    const text = broker.text(boundKeyOf(key, bound));
    return text === null ? [] : [[bound, Number(text)] as const];
  });
  return Object.fromEntries(bounds);
}
