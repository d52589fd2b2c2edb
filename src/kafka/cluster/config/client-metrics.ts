import { Refusal } from '../controller/refusal.js';
import { compilePattern } from '../pattern.js';
import type { Setting, Settings } from './setting.js';
import { splitList, valueProblem } from './values.js';

export const DEFAULT_PUSH_INTERVAL_MS = 300_000;
const PUSH_INTERVAL_BOUNDS = { min: 100, max: 3_600_000 };
const BACKTRACKING = { mostChoices: 3, longestText: 255 };
const INTERVAL: Setting = { type: 'int', default: String(DEFAULT_PUSH_INTERVAL_MS) };

export const clientMetricsSettings: ReadonlyMap<string, Setting> = new Map([
  ['interval.ms', INTERVAL],
  ['match', { type: 'list', default: '', distinct: true }],
  ['metrics', { type: 'list', default: '', distinct: true }],
]);

const CLIENT_TRAITS = [
  'client_instance_id',
  'client_id',
  'client_software_name',
  'client_software_version',
  'client_source_address',
  'client_source_port',
] as const;

export type ClientTraits = Partial<Record<(typeof CLIENT_TRAITS)[number], string>>;

/** Why Kafka refuses a subscription to clients' metrics, if it does. */
export function subscriptionRefusal(settings: Settings): Refusal | undefined {
  const unknown = Object.keys(settings).find((key) => !clientMetricsSettings.has(key));
  if (unknown !== undefined) return new Refusal('INVALID_REQUEST', `"${unknown}" is not a client metrics setting.`);
  for (const [key, setting] of clientMetricsSettings) {
    const problem = valueProblem(key, setting, settings[key] ?? String(setting.default));
    if (problem) return new Refusal('INVALID_CONFIG', problem);
  }
  const interval = settings['interval.ms'];
  const outOfBounds = interval && valueProblem('interval.ms', { ...INTERVAL, ...PUSH_INTERVAL_BOUNDS }, interval);
  if (outOfBounds) return new Refusal('INVALID_REQUEST', outOfBounds);
  const bad = splitList(settings.match ?? '').find((text) => !parseCondition(text));
  if (bad === undefined) return undefined;
  const expected = `one of ${CLIENT_TRAITS.join(', ')}, then = and a regular expression`;
  return new Refusal('INVALID_CONFIG', `Each item of "match" must be ${expected}, not ${JSON.stringify(bad)}.`);
}

export function subscribesTo({ match = '' }: Settings, client: ClientTraits): boolean {
  return splitList(match).every((text) => parseCondition(text)?.(client));
}

function parseCondition(text: string): ((client: ClientTraits) => boolean) | undefined {
  const [name, pattern, ...rest] = text.replace(/(?<!=)=+$/, '').split('=');
  const trait = CLIENT_TRAITS.find((known) => known === name?.trim());
  if (trait === undefined || pattern === undefined || rest.length > 0) return undefined;
  const matches = wholeMatcher(pattern.trim());
  return matches && (({ [trait]: value }) => value !== undefined && matches(value));
}

/** Kafka uses Java's dialect here. RE2 has its flags and classes, and JavaScript its look-arounds. */
function wholeMatcher(pattern: string): ((text: string) => boolean) | undefined {
  const compiled = compilePattern(pattern);
  if ('matches' in compiled) return compiled.matches;
  if (mayBacktrackForLong(pattern)) return undefined;
  try {
    const regex = new RegExp(`^(?:${new RegExp(pattern).source})$`);
    return (text) => text.length <= BACKTRACKING.longestText && regex.test(text);
  } catch {
    return undefined;
  }
}

/** JavaScript's engine cannot be interrupted, and each choice in a pattern multiplies its work. */
function mayBacktrackForLong(pattern: string): boolean {
  const syntax = pattern.replace(/\\./gs, '.').replaceAll('(?', '(');
  const choices = syntax.match(/[*+?{|]/g)?.length ?? 0;
  return pattern.length > BACKTRACKING.longestText || choices > BACKTRACKING.mostChoices || /\)[*+{]/.test(syntax);
}
