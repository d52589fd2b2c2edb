import type { BrokerConfig } from './broker-config.js';
import { boundKeyOf, boundsOf, GroupConfig, groupSettings } from './group-config.js';
import { CORDONED_LOG_DIRS, logDirectoryOf } from './log-directory.js';
import { topicSettings } from './setting.js';
import { splitList } from './values.js';

const MIB = 1024 * 1024;
const FOR_EVER = -1;
const AS_THE_WHOLE_LOG = -2;

const AT_MOST: readonly (readonly [lower: string, upper: string])[] = [
  ['replica.fetch.wait.max.ms', 'replica.lag.time.max.ms'],
  ['replica.fetch.wait.max.ms', 'replica.socket.timeout.ms'],
  ['group.share.max.size', 'group.share.max.share.sessions'],
];

/** Why a broker would not run with these settings together, each of which is valid alone. */
export function disagreement(config: BrokerConfig): string | undefined {
  const amount = (key: string) => Number(config.text(key));
  for (const [lower, upper] of AT_MOST) {
    if (amount(lower) > amount(upper))
      return `"${lower}" is ${amount(lower)}, but must not exceed "${upper}" (${amount(upper)}).`;
  }
  if (topicDefault(config, 'segment.ms') < 1) return '"log.roll.ms" must be at least 1.';
  if (topicDefault(config, 'segment.jitter.ms') < 0) return '"log.roll.jitter.ms" must be at least 0.';
  if (topicDefault(config, 'retention.ms') === 0) return '"log.retention.ms" must be at least 1, or -1 for no limit.';
  const bytesPerCleaner = Math.floor(amount('log.cleaner.dedupe.buffer.size') / amount('log.cleaner.threads'));
  if (bytesPerCleaner <= MIB) return '"log.cleaner.dedupe.buffer.size" must be over 1 MiB for each cleaner thread.';
  if (amount('max.connections.per.ip') === 0 && !config.text('max.connections.per.ip.overrides')) {
    return '"max.connections.per.ip" can only be 0 along with "max.connections.per.ip.overrides".';
  }
  return groupDefaultsProblem(config) ?? cordonProblem(config);
}

/** Kafka checks this only when a running broker's settings change. */
export function localRetentionProblem(config: BrokerConfig): string | undefined {
  const unit = ['ms', 'bytes'].find((candidate) => {
    const whole = topicDefault(config, `retention.${candidate}`);
    const local = Number(config.text(`log.local.retention.${candidate}`));
    return whole !== FOR_EVER && local !== AS_THE_WHOLE_LOG && (local === FOR_EVER || local > whole);
  });
  return unit && `"log.local.retention.${unit}" must be at most "log.retention.${unit}".`;
}

function topicDefault(config: BrokerConfig, topicKey: string): number {
  const setting = topicSettings.get(topicKey);
  return Number(setting && config.topicDefault(setting));
}

/** The default of a group setting must itself lie within the bounds that the broker sets for groups. */
function groupDefaultsProblem(config: BrokerConfig): string | undefined {
  const defaults = new GroupConfig(config, {});
  for (const key of groupSettings.keys()) {
    const value = Number(defaults.text(key));
    const { min, max } = boundsOf(config, key);
    if (max === undefined || (value >= (min ?? value) && value <= max)) continue;
    const upper = `"${boundKeyOf(key, 'max')}" (${max})`;
    const rule =
      min === undefined ? `not exceed ${upper}` : `lie between "${boundKeyOf(key, 'min')}" (${min}) and ${upper}`;
    return `"group.${key}" is ${value}, but must ${rule}.`;
  }
  const kind = (['consumer', 'share', 'streams'] as const).find(
    (one) => defaults.get(`${one}.heartbeat.interval.ms`) >= defaults.get(`${one}.session.timeout.ms`),
  );
  return kind && `"group.${kind}.heartbeat.interval.ms" must be less than "group.${kind}.session.timeout.ms".`;
}

function cordonProblem(config: BrokerConfig): string | undefined {
  const cordoned = [...new Set(splitList(config.text(CORDONED_LOG_DIRS) ?? ''))].join();
  const directory = logDirectoryOf(config);
  if (['', '*', directory].includes(cordoned)) return undefined;
  return `"${CORDONED_LOG_DIRS}" must be * or ${directory}, not ${JSON.stringify(cordoned)}.`;
}
