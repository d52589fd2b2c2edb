import type { Mismatch } from '../../api/runtime.js';
import { KafkaDoubleError } from '../../base/errors.js';
import { counted, printable } from '../../history/words.js';
import { namesSecret, withoutSecrets } from '../../intercept/calls/secrets.js';
import { type Baseline, effectsIn, type Ignored, type SinkBaseline, type Tally, tally } from './baseline.js';
import { type Field, labelOf, type Observation, type Sink } from './effect.js';

const SHOWN = 5;
const SHOWN_FIELDS = 3;
const LONGEST_VALUE = 60;
const NOUNS = { topic: 'record', table: 'row', Redis: 'entry' };

export interface Expectation {
  readonly allowsRepeats: boolean;
  readonly ignored: Ignored;
}

export interface Difference {
  readonly kind: 'lost' | 'different' | 'repeated';
  readonly sink: Sink;
  /** A sentence, without its full stop. */
  readonly description: string;
  /** What `ignore` would need, where only fields differ. */
  readonly fields?: readonly string[];
}

/** A run has left other effects than the undisturbed ones did. */
export class EffectsError extends KafkaDoubleError {
  override name = 'EffectsError';

  constructor(differences: readonly Difference[], seen: Observation, baseline: Baseline, past: string) {
    const known = new Set(baseline.map(({ sink }) => labelOf(sink)));
    const others = new Set(seen.effects.map(({ sink }) => labelOf(sink)).filter((label) => !known.has(label)));
    const fields = new Set(differences.flatMap((difference) => difference.fields ?? []));
    const lines = [
      ...differences.slice(0, SHOWN).map(({ description }) => `${description}.`),
      ...(differences.length > SHOWN ? [`And ${counted(differences.length - SHOWN, 'more difference')}.`] : []),
      ...(others.size > 0 ? [`It also wrote to ${[...others].join(', ')}.`] : []),
      ...(fields.size > 0 ? [`If that may differ, ignore ${[...fields].join(' and ')}.`] : []),
    ];
    super(`${mismatchOf(differences).claim}\n\n${lines.map(printable).join('\n')}\n\n${past}`);
  }
}

/** Losses come first. A sink that no undisturbed run wrote to, such as a topic for retries, is not looked at. */
export function differencesOf(seen: Observation, baseline: Baseline, expectation: Expectation): Difference[] {
  const all = baseline.flatMap((sink) => differencesIn(seen, sink, expectation));
  return ['lost', 'different', 'repeated'].flatMap((kind) => all.filter((difference) => difference.kind === kind));
}

export function mismatchOf(differences: readonly Difference[]): Mismatch {
  const { kind, sink, description } = differences[0] as Difference;
  const [label, symptom] = [labelOf(sink), printable(description)];
  const only = (wanted: Difference['kind']) => (kind === wanted ? [symptom] : []);
  const claim = `Expected the effects on ${printable(label)} that an undisturbed run has.`;
  return { claim, symptom, sink: label, lost: only('lost'), repeated: only('repeated') };
}

function differencesIn(
  seen: Observation,
  baseline: SinkBaseline,
  { allowsRepeats, ignored }: Expectation,
): Difference[] {
  const { sink, masks, expected, unsteady, mayRepeat } = baseline;
  const actual = tally(effectsIn(seen, sink, ignored), masks);
  const strangers = [...actual].flatMap(([key, one]) => (expected.has(key) || unsteady.has(key) ? [] : one));
  const subject = ({ fields }: Tally) =>
    sink.kind === 'HTTP'
      ? `${sink.method} ${show(fields)}to ${sink.name}`
      : `${NOUNS[sink.kind]} ${show(fields)}in ${labelOf(sink)}`;
  const differences: Difference[] = [];
  for (const [key, wanted] of expected) {
    const count = actual.get(key)?.count ?? 0;
    const times = wanted.count === 1 ? 'once' : `${wanted.count} times`;
    const twin = count === 0 ? takeNearest(strangers, wanted) : undefined;
    if (twin) {
      const [was, is] = [lacking(wanted, twin), lacking(twin, wanted)];
      const fields = [...new Set([...was, ...is].map(([path]) => `${sink.name}.${path}`))];
      const rest = { ...wanted, fields: wanted.fields.filter((field) => !was.includes(field)) };
      const description = `The ${subject(rest)} has ${show(is) || 'nothing '}in place of ${show(was).trim() || 'nothing'}`;
      differences.push({ kind: 'different', sink, description, fields });
    } else if (count < wanted.count) {
      const fate = count === 0 ? 'is lost' : `comes only ${count} of ${times}`;
      differences.push({ kind: 'lost', sink, description: `The ${subject(wanted)} ${fate}` });
    } else if (count > wanted.count && !allowsRepeats && !mayRepeat) {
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
  return [...differences, ...(mayRepeat ? [] : strangers.map(unexpected))];
}

function lacking(one: Tally, other: Tally): Field[] {
  return one.fields.filter(([path, value]) => !other.fields.some((field) => field[0] === path && field[1] === value));
}

function takeNearest(candidates: Tally[], wanted: Tally): Tally | undefined {
  const distances = candidates.map((candidate) => lacking(wanted, candidate).length);
  return candidates.splice(distances.indexOf(distances.reduce((a, b) => Math.min(a, b), Infinity)), 1)[0];
}

/** With a space after it, unless it is empty. */
function show(fields: readonly Field[]): string {
  const telling = fields.filter(([, value]) => /[^*"]/.test(value));
  const texts = telling.slice(0, SHOWN_FIELDS).map(([path, value]) => {
    const text = value.length > LONGEST_VALUE ? `${value.slice(0, LONGEST_VALUE)}…` : value;
    return `${path.replace(/^(value|body)\./, '')}=${namesSecret(path) ? '…' : withoutSecrets(text)}`;
  });
  return texts.length === 0 ? '' : `{${texts.join(', ')}${telling.length > SHOWN_FIELDS ? ', …' : ''}} `;
}
