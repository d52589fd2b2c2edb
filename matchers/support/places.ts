import { isObject } from '../../src/api/handles/arguments.js';
import type { Context } from '../../src/api/handles/context.js';
import { subjectOf } from '../../src/api/handles/subjects.js';
import type { Identify } from '../types.js';
import { MatcherUsageError } from './claim.js';
import { identified, identifier, type Occurrence } from './identities.js';
import { describeValue } from './subject.js';

const NONE: readonly Occurrence[] = [];

export interface Contents {
  readonly occurrences: readonly Occurrence[];
  /** Whether none of them can go away again. */
  isPermanent(): Promise<boolean>;
}

/** One part of a source or a sink. */
export interface OpenPlace {
  readonly description: string;
  /** Only a topic has one. */
  readonly context?: Context;
  readonly spy?: object;
  read(): Promise<Contents>;
}

/** `byRecord` identifies the records of topics. `byItem` identifies what functions and spies give, where no topic takes part. */
export function openPlaces(
  role: 'source' | 'sink',
  given: unknown,
  byRecord?: Identify,
  byItem?: Identify,
): OpenPlace[] {
  const parts: unknown[] = Array.isArray(given) ? given : [given];
  const refuse = (what: string): never => {
    throw new MatcherUsageError(
      `A ${role} is a topic, a function that returns identities, a spy, or an array of those, but got ${what}. ` +
        'For a list that the app fills, pass () => list.',
    );
  };
  if (parts.length === 0) refuse('an empty array');
  // The test knows what its own function returns.
  const identifyItem = parts.some(subjectOf) ? undefined : (byItem as ((item: unknown) => unknown) | undefined);

  return parts.map((part): OpenPlace => {
    const subject = subjectOf(part);
    if (subject?.kind === 'topic') {
      const { context } = subject;
      const reader = subject.reader.remembering();
      const identify = identifier(reader.topic, byRecord);
      const read = async () => {
        const records = await reader.snapshot();
        const occurrences = records.map(identify);
        return { occurrences, isPermanent: () => reader.willKeep(records) };
      };
      return { description: reader.description, context, read };
    }
    if (typeof part !== 'function') return refuse(describeValue(part));
    const isSpy = callsTo(part) !== undefined;
    const read = async () => {
      const items = callsTo(part)?.map(([first]) => first) ?? listOf(await part(), role);
      const occurrences = items.map((item, index) =>
        identified(item, identifyItem, isSpy ? `call ${index + 1}` : `item ${index + 1}`),
      );
      return { occurrences, isPermanent: async () => isSpy };
    };
    return { description: isSpy ? `the ${role} spy` : `the ${role} function`, read, ...(isSpy && { spy: part }) };
  });
}

export async function readPlaces(places: readonly OpenPlace[]): Promise<Contents> {
  const parts = await Promise.all(places.map((place) => place.read()));
  return {
    // Far quicker than flatMap, and this runs after every event.
    occurrences: NONE.concat(...parts.map(({ occurrences }) => occurrences)),
    isPermanent: async () => (await Promise.all(parts.map((part) => part.isPermanent()))).every(Boolean),
  };
}

/** The cluster that first judged a spy's call. A reset drops the call, and with it the entry. */
const judgedIn = new WeakMap<object, Context>();

/** Calls that are left over from another run would count as deliveries of this one. */
export function refuseStaleSpies(places: readonly OpenPlace[], context: Context): void {
  for (const { spy, description } of places) {
    const firstCall = spy && callsTo(spy)?.[0];
    if (!firstCall) continue;
    if (!judgedIn.has(firstCall)) judgedIn.set(firstCall, context);
    if (judgedIn.get(firstCall) === context) continue;
    throw new MatcherUsageError(
      `Since ${description} still holds calls from an earlier cluster, it proves nothing. Create or reset it for each run.`,
    );
  }
}

function callsTo(spy: object): unknown[][] | undefined {
  // The mock of node:test is a proxy, which denies having this property.
  const { mock } = spy as { mock?: unknown };
  if (isObject(mock) && Array.isArray(mock.calls)) return mock.calls.map((call) => call.arguments ?? call);
  return 'isSinonProxy' in spy && 'args' in spy && Array.isArray(spy.args) ? spy.args : undefined;
}

function listOf(result: unknown, role: string): unknown[] {
  if (typeof result === 'object' && result !== null && Symbol.iterator in result) {
    return [...(result as Iterable<unknown>)];
  }
  throw new MatcherUsageError(
    `The ${role} function must return a list of identities, but gave ${describeValue(result)}.`,
  );
}
