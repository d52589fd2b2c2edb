import { ALLOW_IF_NO_ACL, SUPER_USERS } from '../security/acl/authorizer.js';
import { ACTING_BROKER_KEYS, ACTING_TOPIC_KEYS } from './acting/index.js';
import { baseKeyOf, brokerSettingOf } from './listener-keys.js';
import { type Setting, topicSettings } from './setting.js';
import { canonicalText, valueProblem } from './values.js';

/** Kafka hands these to its authorizer, and does not define them itself. */
export const AUTHORIZER_KEYS: readonly string[] = [SUPER_USERS, ALLOW_IF_NO_ACL];

export const actingTopicKeys: ReadonlySet<string> = new Set(ACTING_TOPIC_KEYS);
export const actingBrokerKeys: ReadonlySet<string> = new Set([
  ...ACTING_BROKER_KEYS,
  ...AUTHORIZER_KEYS,
  ...ACTING_TOPIC_KEYS.flatMap(brokerKeysFor),
]);

export function brokerKeysFor(topicKey: string): string[] {
  return topicSettings.get(topicKey)?.synonyms?.map(([key]) => key) ?? [];
}

/** Settings that change no answer to a client. A key that is in no list is refused, so that a new one gets looked at. */
const HARMLESS_BROKER_KEYS: readonly RegExp[] = [
  // Threads, queues and buffers
  /(^num\..*(threads|fetchers)|\.threads$|\.purge\.interval\.requests$|^queued\.max\.)/,
  /\.(append\.linger\.ms|cached\.buffer\.max\.bytes|load\.buffer\.size)$/,
  /^socket\.(connection\.setup|listen|receive|send)\./,
  // The disk, and how tightly it is packed
  /^log\.(dirs?|dir\.failure\.timeout\.ms|preallocate|segment\.delete\.delay\.ms|flush\..*checkpoint\.interval\.ms)$/,
  /^log\.cleaner\.(dedupe|io)\./,
  /^compression\.\w+\.level$|\.topic\.compression\.codec$/,
  // What nodes do among themselves
  /^(controller|(internal\.)?metadata)\.|^(process\.roles|early\.start\.listeners|server\.max\.startup\.time\.ms)$/,
  /inter\.broker\.|^sasl\.mechanism\.controller\.protocol$|^initial\.broker\.registration\.|^group\.share\.initialize\./,
  /^replica\.(alter|fetch|socket|high\.watermark)\.|(^|\.)replication\.quota\.window\./,
  // How a broker signs in as a client, and Kerberos, which no listener has
  /^sasl\.(client|login|kerberos)\./,
  /^sasl\.oauthbearer\.(assertion|client|jwt\.retriever|scope|token|jwks\.endpoint\.(refresh|retry))\b/,
  // Java's own machinery
  /^(kafka\.)?metrics?\.|^(config|security)\.providers$/,
  /^ssl\.(allow\.|endpoint\.|(key|trust)manager\.|protocol$|provider$|secure\.random\.)/,
  // Tiered storage, which cannot be turned on
  /^remote\.(?!log\.storage\.system\.enable$)|^log\.local\.retention\.|^follower\.fetch\.last\.tiered\./,
];

const HARMLESS_TOPIC_KEYS =
  /^(compression\.\w+\.level|file\.delete\.delay\.ms|preallocate|local\.retention\..*|remote\.log\..*)$/;

/** What the double lacks for a setting to act. */
const LACKS: readonly (readonly [keys: RegExp, lack: string])[] = [
  [/\.class(\.name)?$|^group\.share\.assignors$/, 'runs no Java classes'],
  [/^max\.connection/, 'does not limit connections'],
  [/\.throttled\./, 'does not throttle replication'],
  [/^remote\./, 'has no tiered storage'],
  [/^cordoned\./, 'cordons only a running broker'],
  [/^log\.cleaner\.threads$/, 'has a cleaner unless "log.cleaner.enable" is false'],
  [/^transaction\.two\.phase\./, 'has no two-phase commit'],
  [/^unstable\./, 'has no unstable APIs or features'],
  [/^ssl\.cipher\.suites$/, "has Node's ciphers"],
  [/^sasl\.oauthbearer\.jwks\./, 'verifies no signature'],
];

/** Whether Kafka would behave as the double does under this setting, though the double does not read it. */
export function isHarmlessForBroker(key: string, text: string): boolean {
  const base = baseKeyOf(key);
  // Even its default would undo, for one listener, what is set for all.
  if (actingBrokerKeys.has(base)) return false;
  if (isDefault(brokerSettingOf(key), text)) return true;
  if (base === 'log.cleaner.threads' && Number(text) === 0) return false;
  return HARMLESS_BROKER_KEYS.some((keys) => keys.test(base));
}

export function isHarmlessForTopic(key: string, text: string): boolean {
  return HARMLESS_TOPIC_KEYS.test(key) || isDefault(topicSettings.get(key), text);
}

/** The sentence that refuses a setting which neither acts nor is harmless. */
export function unmodelledProblem(key: string): string {
  const base = baseKeyOf(key);
  const lack = actingBrokerKeys.has(base)
    ? `has one "${base}" for all listeners`
    : (LACKS.find(([keys]) => keys.test(base))?.[1] ?? 'does not model it');
  return `"${key}" would matter on Kafka, and would do nothing in the double, which ${lack}.`;
}

/** Nothing stands for no value, since properties have no null. */
function isDefault(setting: Setting | undefined, text: string): boolean {
  if (!setting) return false;
  if (setting.default === null) return text.trim() === '';
  if (valueProblem('', setting, text)) return false;
  const [given, usual] = [text, setting.default].map((one) => canonicalText(setting, one).split(',').sort().join());
  return given === usual;
}
