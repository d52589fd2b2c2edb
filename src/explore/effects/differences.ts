import type { Mismatch } from '../../api/runtime.js';
import { KafkaDoubleError } from '../../base/errors.js';
import { counted, printable } from '../../history/words.js';
import { type Baseline, comparedIn, type Ignored, ordered, type SinkBaseline } from './baseline.js';
import { type Effect, EXPIRES, type Field, isInKey, labelOf, type Observation, type Sink } from './effect.js';
import { keyOf } from './expiring-keys.js';
import { endingsOf } from './order.js';
import { show } from './show.js';
import { identityOf, type Tally, tally } from './tally.js';

const SHOWN = 5;
const KINDS = ['lost', 'different', 'repeated', 'stale'] as const;
export const STORES: readonly Sink['kind'][] = ['table', 'Redis'];
const NOUNS = { topic: 'record', table: 'row', Redis: 'entry' };

export interface Expectation {
  readonly allowsRepeats: boolean;
  readonly ignored: Ignored;
}

export interface Difference {
  readonly kind: (typeof KINDS)[number];
  readonly sink: Sink;
  /** A sentence, without its full stop. */
  readonly description: string;
  /** What `ignore` would need, where only fields differ, or a key that may be another service's cache is lost. */
  readonly fields?: readonly string[];
  readonly lacksExpiry?: boolean;
}

/** A run has left other effects than the undisturbed ones did. */
export class EffectsError extends KafkaDoubleError {
  override name = 'EffectsError';

  constructor(differences: readonly Difference[], seen: Observation, baseline: Baseline, past: string) {
    const others = otherSinks(seen, baseline).map(labelOf);
    const fields = differingFields(differences);
    const lines = [
      ...differences.slice(0, SHOWN).map(({ description }) => `${description}.`),
      ...(differences.length > SHOWN ? [`And ${counted(differences.length - SHOWN, 'more difference')}.`] : []),
      ...(others.length > 0 ? [`It also wrote to ${others.join(', ')}.`] : []),
      ...(fields.length > 0 ? [`If that does no harm, ignore ${fields.join(' and ')}.`] : []),
    ];
    super(`${mismatchOf(differences).claim}\n\n${lines.map(printable).join('\n')}\n\n${past}`);
  }
}

/** Those that the run wrote to, and that are not compared. */
export function otherSinks({ effects }: Observation, baseline: Baseline): Sink[] {
  const sinks = new Map(effects.map(({ sink }) => [labelOf(sink), sink]));
  for (const { sink } of baseline) sinks.delete(labelOf(sink));
  return [...sinks.values()];
}

/** Losses come first. A sink that no undisturbed run wrote to, such as a topic for retries, is not looked at. */
export function differencesOf(seen: Observation, baseline: Baseline, expectation: Expectation): Difference[] {
  const all = baseline.flatMap((sink) => differencesIn(seen, sink, expectation));
  return KINDS.flatMap((kind) => all.filter((difference) => difference.kind === kind));
}

export function mismatchOf(differences: readonly Difference[]): Mismatch {
  const { kind, sink, description, lacksExpiry } = differences[0] as Difference;
  const [label, symptom] = [labelOf(sink), printable(description)];
  const only = (wanted: Difference['kind']) => (kind === wanted ? [symptom] : []);
  const claim = `Expected the effects on ${printable(label)} that an undisturbed run has.`;
  const ignore = differingFields(differences);
  const allowedBy = {
    ...(kind === 'repeated' && { expect: 'at-least-once' as const }),
    ...(ignore.length > 0 && { ignore }),
  };
  return { claim, symptom, sink: label, lost: only('lost'), repeated: only('repeated'), lacksExpiry, allowedBy };
}

/** Nothing where leaving them out would not be enough, as when something is lost too. */
function differingFields(differences: readonly Difference[]): string[] {
  if (differences.some(({ fields }) => !fields)) return [];
  return [...new Set(differences.flatMap(({ fields = [] }) => fields))];
}

function differencesIn(
  seen: Observation,
  baseline: SinkBaseline,
  { allowsRepeats, ignored }: Expectation,
): Difference[] {
  const { sink, expected, unsteady, startUp, isStartUpOnly, optionalKeys } = baseline;
  const expectedKeys = new Set(sink.kind === 'Redis' ? [...expected.values()].map(keyOf) : []);
  // A further key that expires is such as the lock of a process that died.
  const effects = comparedIn(seen, sink, baseline, ignored).filter(
    (one) => !one.expiry || expectedKeys.has(keyOf(one)),
  );
  const presentKeys = new Set(optionalKeys.size > 0 ? effects.map(keyOf) : []);
  const actual = tally(effects);
  const strangers = [...actual].flatMap(([key, one]) => (expected.has(key) || unsteady.has(key) ? [] : one));
  const subject = ({ fields }: Tally) =>
    sink.kind === 'HTTP'
      ? `${sink.method} ${show(fields)}to ${sink.name}`
      : `${NOUNS[sink.kind]} ${show(fields)}in ${labelOf(sink)}`;
  const differences: Difference[] = [];
  for (const [key, wanted] of expected) {
    const count = actual.get(key)?.count ?? 0;
    // Keys with random names look alike here, so one that is present says nothing of the others.
    if (optionalKeys.has(keyOf(wanted)) && (!presentKeys.has(keyOf(wanted)) || (count > 0 && hasRandomKey(wanted))))
      continue;
    const times = wanted.count === 1 ? 'once' : `${wanted.count} times`;
    const twin = count === 0 ? takeNearest(strangers, wanted) : undefined;
    // A start may change what the one before has stored, such as a count of starts.
    if (twin && isStartUpOnly && STORES.includes(sink.kind)) continue;
    if (twin) {
      const [was, is] = [lacking(wanted, twin), lacking(twin, wanted)];
      const fields = [...new Set([...was, ...is].map(([path]) => `${sink.name}.${path}`))];
      const rest = { ...wanted, fields: wanted.fields.filter((field) => !was.includes(field)) };
      const lacksExpiry = sink.kind === 'Redis' && is.length === 0 && was.every(([path]) => path === EXPIRES);
      const description = `The ${subject(rest)} ${lacksExpiry ? 'never expires' : `has ${contrast(is, was)}`}`;
      differences.push({ kind: 'different', sink, description, fields, ...(lacksExpiry && { lacksExpiry }) });
    } else if (count < wanted.count) {
      const fate = count === 0 ? 'is lost' : `comes only ${count} of ${times}`;
      const mayBeCache = sink.kind === 'Redis' && wanted.fields.some(([path]) => path === EXPIRES);
      const description = `The ${subject(wanted)} ${fate}`;
      differences.push({ kind: 'lost', sink, description, ...(mayBeCache && { fields: [sink.name] }) });
    } else if (count > wanted.count && !allowsRepeats && !isStartUpOnly && !startUp.has(key)) {
      differences.push({
        kind: 'repeated',
        sink,
        description: `The ${subject(wanted)} comes ${count} times, not ${times}`,
      });
    }
  }
  const unexpected = (one: Tally): Difference => ({
    kind: 'different',
    sink,
    description: `There is a further ${subject(one)}`,
  });
  return [...differences, ...(isStartUpOnly ? [] : [...strangers.map(unexpected), ...staleIn(effects, baseline)])];
}

function hasRandomKey({ fields }: Tally): boolean {
  return fields.filter(isInKey).every(([, value]) => value.includes('*'));
}

function staleIn(effects: readonly Effect[], baseline: SinkBaseline): Difference[] {
  const { sink, endings } = baseline;
  return endingsOf(ordered(effects, baseline)).flatMap(({ contents, last }) => {
    const wanted = endings.last.get(contents);
    if (!wanted || identityOf(wanted) === identityOf(last)) return [];
    const key = show(last.fields.filter(isInKey));
    return {
      kind: 'stale',
      sink,
      description: `The last record ${key}in ${labelOf(sink)} has ${contrast(lacking(last, wanted), lacking(wanted, last))}`,
    };
  });
}

function contrast(is: readonly Field[], was: readonly Field[]): string {
  // An id or a time is masked, and so not shown.
  const shown = (fields: readonly Field[]) => show(fields).trim() || (fields.length > 0 ? 'a value' : 'nothing');
  return `${shown(is)} in place of ${shown(was)}`;
}

function lacking(one: Pick<Tally, 'fields'>, other: Pick<Tally, 'fields'>): Field[] {
  return one.fields.filter(([path, value]) => !other.fields.some((field) => field[0] === path && field[1] === value));
}

function takeNearest(candidates: Tally[], wanted: Tally): Tally | undefined {
  const distances = candidates.map((candidate) => lacking(wanted, candidate).length);
  return candidates.splice(distances.indexOf(distances.reduce((a, b) => Math.min(a, b), Infinity)), 1)[0];
}
