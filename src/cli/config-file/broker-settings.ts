import { InvalidOptionError } from '../../base/errors.js';
import { nearest } from '../../base/nearest.js';
import { counted } from '../../history/words.js';
import { actingBrokerKeys, checkBrokerSettings } from '../../kafka/cluster/config/check-settings.js';
import { brokerSettingOf } from '../../kafka/cluster/config/listener-keys.js';
import { brokerSettings, topicSettings } from '../../kafka/cluster/config/setting.js';
import { UsageError } from '../usage-error.js';
import type { ConfigFile } from './config-file.js';

/** With fewer brokers than these say, no group or transaction could start, or no write succeed. */
const COUNTS_BROKERS = /(replication\.factor|\.min\.isr|^min\.insync\.replicas)$/;
const ZOOKEEPER_ERA = /^zookeeper\.|^(inter\.broker\.protocol|log\.message\.format)\.version$/;
const NO_EFFECT = 'no effect in the double';
const LONGEST_KEY_SHOWN = 60;

const isKnown = (key: string) => brokerSettingOf(key) !== undefined || actingBrokerKeys.has(key);

/** JSON or YAML reads as properties too, all of them unknown. */
export function checkIsServerProperties(file: ConfigFile): void {
  if (file.keys.length === 0 || file.keys.some(isKnown)) return;
  throw new UsageError(`${file.path} has no broker setting. Expected lines such as num.partitions=3.`);
}

/** Takes all that is left of the file, and gives the settings that act. As in Kafka, only a bad value is an error. */
export function takeBrokerSettings(file: ConfigFile, brokerCount: number): Record<string, string> {
  const settings: Record<string, string> = {};
  for (const key of file.keys) {
    const value = file.take(key) ?? '';
    if (!isKnown(key)) {
      ignoreUnknown(file, key);
    } else if (!actingBrokerKeys.has(key)) {
      file.ignore(key, NO_EFFECT);
    } else if (COUNTS_BROKERS.test(key) && Number(value) > brokerCount) {
      file.ignore(key, `too high for ${counted(brokerCount, 'broker')} (see --brokers)`);
    } else {
      checkValue(file, key, value);
      settings[key] = value;
    }
  }
  return settings;
}

function ignoreUnknown(file: ConfigFile, key: string): void {
  if (ZOOKEEPER_ERA.test(key)) {
    file.ignore(key, NO_EFFECT);
    return;
  }
  const meant = topicSettings.get(key)?.synonyms?.[0]?.[0] ?? nearest(key, brokerSettings.keys());
  const place = `line ${file.lineOf(key)}${meant ? `; did you mean ${meant}?` : ''}`;
  file.ignore(`${key.slice(0, LONGEST_KEY_SHOWN)} (${place})`, 'not a broker setting');
}

function checkValue(file: ConfigFile, key: string, value: string): void {
  try {
    checkBrokerSettings({ [key]: value }, { mustAct: true });
  } catch (error) {
    if (!(error instanceof InvalidOptionError)) throw error;
    throw file.error(key, error.problem + hintFor(value));
  }
}

/** For what works in other formats. */
export function hintFor(value: string): string {
  if (/\s[#;!]/.test(value)) return ' A comment needs a line of its own.';
  if (/^["'“‘]/.test(value)) return ' Leave out the quotes.';
  if (/\$\{|\{\{/.test(value)) return ' Placeholders are not filled in.';
  return '';
}
