import type { Setting, Value } from './setting.js';

const INTEGER_BITS = { short: 16, int: 32, long: 64 } as const;
const INTEGER = /^[+-]?\d+$/;
const DECIMAL = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;
const THROTTLED_REPLICAS = /^(\*|(\d+:\d+)?(,(\d+:\d+)?)*)$/;

/** The checks that Kafka makes in code. Those of settings that concern only its own deployment are left to it. */
const OWN_RULES: Readonly<Record<string, (text: string) => string | undefined>> = {
  'compression.gzip.level': (text) => (/^(-1|[1-9])$/.test(text) ? undefined : 'from 1 to 9, or -1'),
  'follower.replication.throttled.replicas': throttledReplicas,
  'leader.replication.throttled.replicas': throttledReplicas,
};

function throttledReplicas(text: string): string | undefined {
  return THROTTLED_REPLICAS.test(text) ? undefined : 'a list of partition:broker pairs, or *';
}

export function splitList(text: string): string[] {
  return text.trim() === '' ? [] : text.split(',').map((item) => item.trim());
}

/** For a value that has no `valueProblem`. */
export function parseValue({ type }: Setting, text: string | null): Value {
  if (text === null) return null;
  if (type === 'boolean') return text.trim().toLowerCase() === 'true';
  if (type === 'list') return [...new Set(splitList(text))];
  return type === 'string' || type === 'class' || type === 'password' ? text.trim() : Number(text);
}

/** A value as Kafka prints it once it has parsed it. Unlike a number, this keeps all 64 bits. */
export function canonicalText({ type, distinct }: Setting, text: string): string {
  const trimmed = text.trim();
  if (type === 'boolean') return trimmed.toLowerCase();
  if (type === 'list') return (distinct ? [...new Set(splitList(text))] : splitList(text)).join(',');
  if (type === 'double') return javaDouble(Number(text));
  return type in INTEGER_BITS ? BigInt(trimmed).toString() : trimmed;
}

function javaDouble(value: number): string {
  const plain = value === 0 || (Math.abs(value) >= 1e-3 && Math.abs(value) < 1e7);
  const [digits = '', exponent] = (plain ? String(value) : value.toExponential()).split('e');
  return (digits.includes('.') ? digits : `${digits}.0`) + (exponent === undefined ? '' : `E${Number(exponent)}`);
}

/** Why Kafka refuses this value, as a sentence that names the key. */
export function valueProblem(key: string, setting: Setting, text: string): string | undefined {
  const expected =
    expectedType(setting, text.trim()) ??
    expectedBounds(setting, text.trim()) ??
    (setting.ownRule && OWN_RULES[key]?.(canonicalText(setting, text)));
  return expected && `"${key}" must be ${expected}, not ${JSON.stringify(text)}.`;
}

function expectedType({ type }: Setting, text: string): string | undefined {
  if (type === 'boolean') return /^(true|false)$/i.test(text) ? undefined : 'true or false';
  if (type === 'double') return DECIMAL.test(text) ? undefined : 'a number';
  if (type !== 'short' && type !== 'int' && type !== 'long') return undefined;
  const bits = INTEGER_BITS[type];
  const fits = INTEGER.test(text) && BigInt.asIntN(bits, BigInt(text)) === BigInt(text);
  return fits ? undefined : `a whole number of at most ${bits} bits`;
}

function expectedBounds(setting: Setting, text: string): string | undefined {
  const { type, min, max, oneOf, anyCase, nonEmpty, distinct } = setting;
  if (min !== undefined && Number(text) < min) return `at least ${min}`;
  if (max !== undefined && Number(text) > max) return `at most ${max}`;
  if (nonEmpty && text === '') return 'non-empty';
  const items = type === 'list' ? splitList(text) : [text];
  if (distinct && items.includes('')) return 'a list with no empty item';
  if (!oneOf || items.every((item) => oneOf.includes(anyCase ? item.toUpperCase() : item))) return undefined;
  return `${type === 'list' ? 'a list' : 'one'} of ${oneOf.join(', ')}`;
}
