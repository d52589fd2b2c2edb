import { checkAuthorizerSettings, withStandardAuthorizer } from '../../api/acl-option.js';
import { InvalidOptionError } from '../../base/errors.js';
import { nearest } from '../../base/nearest.js';
import { counted } from '../../history/words.js';
import { checkBrokerSettings, optionFor } from '../../kafka/cluster/config/check-settings.js';
import { actingBrokerKeys, isHarmlessForBroker, unmodelledProblem } from '../../kafka/cluster/config/effects.js';
import { brokerSettingOf } from '../../kafka/cluster/config/listener-keys.js';
import { brokerSettings, topicSettings } from '../../kafka/cluster/config/setting.js';
import { type Deployment, ENVIRONMENT } from './deployment.js';
import { isBrokerKey, isCurrentKey } from './keys.js';

/** With fewer brokers than these say, no group or transaction could start, or no write succeed. */
const COUNTS_BROKERS = /(replication\.factor|\.min\.isr|^min\.insync\.replicas)$/;
export const NO_EFFECT = 'no effect in the double';
const LONGEST_KEY_SHOWN = 60;

/** Takes all that is left, and gives the settings that act. As in Kafka, an unknown key is no error. */
export function takeBrokerSettings(deployment: Deployment, brokerCount: number): Record<string, string> {
  const settings: Record<string, string> = {};
  for (const key of deployment.keys) {
    const value = deployment.take(key) ?? '';
    if (!isBrokerKey(key)) {
      ignoreUnknown(deployment, key);
    } else if (!actingBrokerKeys.has(key)) {
      checkIsHarmless(deployment, key, value);
      deployment.ignore(key, NO_EFFECT);
    } else if (COUNTS_BROKERS.test(key) && Number(value) > brokerCount) {
      deployment.ignore(key, `too high for ${counted(brokerCount, 'broker')} (see --brokers)`);
    } else {
      checkValue(deployment, key, value);
      settings[key] = value;
    }
  }
  return settings;
}

function ignoreUnknown(deployment: Deployment, key: string): void {
  const { source, place } = deployment.propertyOf(key) ?? {};
  const meant = topicSettings.get(key)?.synonyms?.[0]?.[0] ?? nearest(key, brokerSettings.keys());
  const [name = '', line] = source === ENVIRONMENT ? [place] : [key, place];
  const notes = [line, meant && `did you mean ${meant}?`].filter(Boolean).join('; ');
  deployment.ignore(key, 'not a broker setting', name.slice(0, LONGEST_KEY_SHOWN) + (notes && ` (${notes})`));
}

/** What has an option of its own was read before, where it mattered. */
function checkIsHarmless(deployment: Deployment, key: string, value: string): void {
  const setting = brokerSettingOf(key);
  if (!isCurrentKey(key) || setting?.dynamicOnly || optionFor(key) || isHarmlessForBroker(key, value)) return;
  const advice = `Take it out, or override it with --config ${key}=${setting?.default ?? ''}`;
  throw deployment.error(key, `${unmodelledProblem(key)} ${advice}`);
}

function checkValue(deployment: Deployment, key: string, value: string): void {
  try {
    checkBrokerSettings({ [key]: value }, { mustAct: true });
    if (key === 'authorizer.class.name')
      checkAuthorizerSettings(withStandardAuthorizer({ [key]: value }), { mustAct: true });
  } catch (error) {
    if (!(error instanceof InvalidOptionError)) throw error;
    throw deployment.error(key, error.problem + hintFor(value));
  }
}

/** For what works in other formats. */
export function hintFor(value: string): string {
  if (/\s[#;!]/.test(value)) return ' A comment needs a line of its own.';
  if (/^["'“‘]/.test(value)) return ' Leave out the quotes.';
  if (/[$_]\{|\{\{/.test(value)) return ' Placeholders are not filled in.';
  return '';
}
