import { inspect } from 'node:util';
import { InvalidOptionError } from '../../base/errors.js';

export function invalid(option: string, expected: string, got: unknown): InvalidOptionError {
  return new InvalidOptionError(option, `expected ${expected}, but got ${inspect(got, { breakLength: Infinity })}`);
}

export function isObject(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** Refuses what is not an object, and a key that is not listed, since a misspelt option would do nothing. */
export function checkKeys(option: string, value: unknown, keys: readonly string[]): void {
  if (!isObject(value)) throw invalid(option, `an object with any of ${keys.join(', ')}`, value);
  const unknown = Object.keys(value).find((key) => !keys.includes(key));
  if (unknown === undefined) return;
  throw new InvalidOptionError(`${option}.${unknown}`, `there is no such field. Use any of ${keys.join(', ')}.`);
}

export function checkInteger(option: string, value: unknown, least: number): void {
  if (typeof value === 'number' && Number.isSafeInteger(value) && value >= least) return;
  throw invalid(option, `a whole number from ${least} up`, value);
}

export function checkChoice(option: string, value: unknown, choices: readonly unknown[]): void {
  if (!choices.includes(value)) throw invalid(option, `one of ${choices.map((one) => inspect(one)).join(', ')}`, value);
}

export const WAIT_OPTION_KEYS = ['timeout', 'realTimeout', 'quiet'];

/** Settings as Kafka takes them: as text. */
export function readConfig(config: unknown = {}): Record<string, string> {
  if (!isObject(config)) throw invalid('config', "an object with Kafka's own keys", config);
  const entries = Object.entries(config).map(([key, value]) => {
    // A parser of JSON or YAML rounds the largest long up to this.
    if (value === 2 ** 63) return [key, String(2n ** 63n - 1n)];
    if (['string', 'number', 'boolean'].includes(typeof value)) return [key, String(value)];
    throw invalid(`config.${key}`, 'a string, a number or a boolean', value);
  });
  return Object.fromEntries(entries);
}
