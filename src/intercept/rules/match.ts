import { inspect } from 'node:util';
import { InvalidOptionError } from '../../base/errors.js';
import type { MatchHost } from './host.js';

/** A match that was checked, with its process as a name. */
export interface Criteria {
  readonly group?: string;
  readonly transactionalId?: string;
  readonly topic?: string;
  readonly partition?: number;
  readonly key?: string;
  readonly clientId?: string;
  readonly process?: string;
  readonly broker?: number;
  readonly where?: (...seen: unknown[]) => unknown;
  readonly skip?: number;
  readonly times?: number;
}

export type MatchKey = keyof Criteria;

const isName = (value: unknown) => typeof value === 'string';
const isCount = (value: unknown) => Number.isInteger(value) && Number(value) >= 0;

/** Refuses a match that could never apply to `subject`, of which only `keys` can be asked. */
export function checkMatch(match: unknown, subject: string, keys: readonly MatchKey[], host: MatchHost): Criteria {
  if (typeof match !== 'object' || match === null || Array.isArray(match)) {
    throw new InvalidOptionError(
      'match',
      `expected an object with any of ${keys.join(', ')}, but got ${inspect(match)}`,
    );
  }
  const expectations: Record<MatchKey, [string, (value: unknown) => boolean]> = {
    topic: ["a topic's name", (value) => isName(value) && value !== ''],
    partition: ['a whole number from 0 up', isCount],
    group: ["a group's id", (value) => isName(value) && value !== ''],
    transactionalId: ['a transactional id', (value) => isName(value) && value !== ''],
    key: ["a record's key, as text", isName],
    clientId: ['a client id', isName],
    process: ['a process of this cluster, or its name', isName],
    broker: [
      `one of the broker ids ${host.brokerIds.join(', ')}`,
      (value) => host.brokerIds.some((id) => id === value),
    ],
    where: ['a function', (value) => typeof value === 'function'],
    skip: ['a whole number from 0 up', isCount],
    times: ['a whole number from 1 up, or Infinity', (value) => (isCount(value) && value !== 0) || value === Infinity],
  };
  const criteria: Record<string, unknown> = {};
  for (const [name, given] of Object.entries(match)) {
    if (given === undefined) continue;
    const key = keys.find((candidate) => candidate === name);
    if (key === undefined) {
      const problem = Object.hasOwn(expectations, name) ? `it does not apply to ${subject}` : 'there is no such key';
      throw new InvalidOptionError(name, `${problem}. Match ${subject} by ${keys.join(', ')}`);
    }
    const handle = key === 'process' ? host.identify(given) : undefined;
    const value = handle && 'process' in handle ? handle.process : given;
    const [expected, accepts] = expectations[key];
    if (!accepts(value)) throw new InvalidOptionError(key, `expected ${expected}, but got ${inspect(given, false, 0)}`);
    criteria[key] = value;
  }
  return criteria;
}

/** The arguments of a rule, as they were written. */
export function formatArguments(subject: string, criteria: Criteria): string {
  const entries = Object.entries(criteria).map(([key, value]) => `${key}: ${key === 'where' ? '…' : inspect(value)}`);
  return entries.length === 0 ? inspect(subject) : `${inspect(subject)}, { ${entries.join(', ')} }`;
}

/** Why the first of `keys` that differs does. */
export function differenceIn(criteria: Criteria, actual: Criteria, keys: readonly MatchKey[]): string | undefined {
  const key = keys.find((candidate) => criteria[candidate] !== undefined && criteria[candidate] !== actual[candidate]);
  return key && difference(key, [actual[key]], criteria[key]);
}

/** Why `where` turns it down. What `where` throws is thrown. */
export function whereDifference({ where }: Criteria, seen: () => unknown[]): string | undefined {
  if (where === undefined) return undefined;
  const verdict = where(...seen());
  if (verdict instanceof Promise) {
    throw new InvalidOptionError('where', 'it returned a promise, but must answer at once with true or false');
  }
  return verdict ? undefined : `where returned ${inspect(verdict)}`;
}

/** Says that none of the `actual` values of `key` is the one wanted. */
export function difference(key: MatchKey, actual: readonly unknown[], wanted: unknown): string {
  const values = [...new Set(actual)].filter((value) => value !== undefined).map((value) => inspect(value));
  return values.length === 0 ? `it has no ${key}` : `its ${key} is ${values.join(' and ')}, not ${inspect(wanted)}`;
}
