import { inspect, types } from 'node:util';
import { InvalidOptionError } from '../../base/errors.js';
import { CALL_PROTOCOLS, type CallProtocol } from '../../base/events/call-events.js';
import { fail } from '../effects.js';
import { type Failure, type Interception, type Operation, processOf } from '../operation.js';
import type { Trigger, Verb } from '../rules/armed-rule.js';
import type { RuleHost } from '../rules/host.js';
import { checkMatch, differenceIn, formatArguments, whereDifference } from '../rules/match.js';
import { describeAbsence } from '../rules/near-misses.js';
import type { RuleSet } from '../rules/rule-set.js';
import { disconnectVerb, interruptions } from '../rules/verbs.js';
import type { SeenCalls } from './call.js';
import { checkCallError } from './errors.js';
import type { CallFault } from './types.js';

type Seen = SeenCalls[CallProtocol];
type At = Interception<Operation & Required<Pick<Operation, 'seenCalls'>>>;
type Pattern = string | RegExp;
type Comparison = (actual: string, wanted: string) => boolean;

const same: Comparison = (actual, wanted) => actual === wanted;
const sameWord: Comparison = (actual, wanted) => actual.toLowerCase() === wanted.toLowerCase();
const plain = (sql: string) => sql.replace(/["`]/g, '').replace(/\s+/g, ' ').trim().toLowerCase();
const contains: Comparison = (actual, wanted) => plain(actual).includes(plain(wanted));

/** By protocol: what a match may name, and how text is compared with it. */
const FIELDS: Record<CallProtocol, Record<string, Comparison>> = {
  http: { method: sameWord, path: same, host: sameWord },
  postgres: { statement: contains },
  mysql: { statement: contains },
  redis: { command: sameWord, key: same },
  mongodb: { command: sameWord, collection: same },
  tcp: {},
};
const COMMON_KEYS = ['process', 'where', 'skip', 'times'] as const;

export function isCallProtocol(name: unknown): name is CallProtocol {
  return CALL_PROTOCOLS.some((protocol) => protocol === name);
}

/** `onRequest` and `onResponse` for the calls of one protocol. */
export function callFault(
  rules: RuleSet,
  phase: 'before' | 'after',
  protocol: CallProtocol,
  match: unknown = {},
): CallFault {
  const arm = rules.on(triggerFor(rules.host, phase, protocol, match));
  return {
    ...interruptions(rules.host, arm),
    fail: (error, message) => arm(() => failVerb(protocol, { error, message })),
    drop: () => arm(() => ({ text: 'drop()', act: (at) => at.operation.drop?.() })),
    disconnect: () => arm(disconnectVerb),
  };
}

function failVerb(protocol: CallProtocol, failure: Failure): Verb<At> {
  checkCallError(protocol, failure.error);
  if (failure.message !== undefined && typeof failure.message !== 'string')
    throw new InvalidOptionError('message', `expected text, but got ${inspect(failure.message)}`);
  return { text: `fail(${inspect(failure.error)})`, act: (at) => fail(at, failure) };
}

function triggerFor(
  host: RuleHost,
  phase: 'before' | 'after',
  protocol: CallProtocol,
  match: unknown,
): Trigger<At, Seen> {
  const fields = FIELDS[protocol];
  const { patterns, common } = splitMatch(protocol, match);
  const criteria = { ...patterns, ...checkMatch(common, `a call over ${protocol}`, COMMON_KEYS, host) };
  const differenceOf = (seen: Seen) => {
    const [key, pattern] = Object.entries(patterns).find(([name, one]) => !fits(seen, name, one, fields[name])) ?? [];
    // The call's own value is not shown, since it may be a secret.
    return key ? `its ${key} does not match ${inspect(pattern)}` : whereDifference(criteria, () => [seen]);
  };
  // That which the rule has matched, of a call that applies several statements or commands together.
  const matched = new WeakMap<Operation, Seen>();
  return {
    text: `${phase === 'before' ? 'onRequest' : 'onResponse'}(${formatArguments(protocol, criteria)})`,
    phase,
    criteria,
    concerns: (at): at is At => at.operation.protocol === protocol && at.operation.seenCalls !== undefined,
    difference({ operation }) {
      const process = processOf(operation);
      const differences = [differenceIn(criteria, process === undefined ? {} : { process }, ['process'])];
      for (const seen of differences[0] ? [] : (operation.seenCalls() as Seen[])) {
        differences.push(differenceOf(seen));
        matched.set(operation, seen);
        if (differences.at(-1) === undefined) return undefined;
      }
      return differences.find(Boolean);
    },
    seen: ({ operation }) => matched.get(operation) as Seen,
    absence() {
      const made = host.history.events().flatMap((event) => (event.type === 'call' ? [event.label] : []));
      return describeAbsence(`No process that run() started made a call over ${protocol}`, 'Processes called', made);
    },
  };
}

function splitMatch(protocol: CallProtocol, match: unknown): { patterns: Record<string, Pattern>; common: object } {
  const keys = [...Object.keys(FIELDS[protocol]), ...COMMON_KEYS];
  if (typeof match !== 'object' || match === null || Array.isArray(match) || types.isRegExp(match))
    throw new InvalidOptionError(
      'match',
      `expected an object with any of ${keys.join(', ')}, but got ${inspect(match)}`,
    );
  const [patterns, common]: [Record<string, Pattern>, Record<string, unknown>] = [{}, {}];
  for (const [key, value] of Object.entries(match).filter(([, given]) => given !== undefined)) {
    if (!keys.includes(key))
      throw new InvalidOptionError(key, `there is no such key. Match a call over ${protocol} by ${keys.join(', ')}`);
    if (!Object.hasOwn(FIELDS[protocol], key)) common[key] = value;
    else if ((typeof value === 'string' && value !== '') || types.isRegExp(value)) patterns[key] = value;
    else throw new InvalidOptionError(key, `expected text or a RegExp, but got ${inspect(value)}`);
  }
  return { patterns, common };
}

function fits(seen: Seen, key: string, pattern: Pattern, compare = same): boolean {
  const actual: (string | undefined)[] = 'keys' in seen && key === 'key' ? [...seen.keys] : [Reflect.get(seen, key)];
  return actual.some(
    (text) => text !== undefined && (typeof pattern === 'string' ? compare(text, pattern) : text.search(pattern) >= 0),
  );
}
