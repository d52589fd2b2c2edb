import { types } from 'node:util';
import { type Effect, type Field, labelOf, type Observation, type Sink, withoutGenerated } from './effect.js';

/** How much of a value is compared, from all of it to none. */
const MASKS = {
  none: (value: string) => value,
  generated: withoutGenerated,
  numbers: (value: string) => withoutGenerated(value).replace(/\d+/g, '*'),
  all: () => '*',
};
type Mask = keyof typeof MASKS;

export type Ignored = readonly (string | RegExp)[];

/** Effects that are alike once their fields are masked. */
export interface Tally {
  readonly fields: readonly Field[];
  count: number;
}

export interface SinkBaseline {
  readonly sink: Sink;
  /** By path, for the fields that vary. */
  readonly masks: ReadonlyMap<string, Mask>;
  /** What every undisturbed run left, and as often. */
  readonly expected: ReadonlyMap<string, Tally>;
  /** What they left more or less often, such as a heartbeat. */
  readonly unsteady: ReadonlySet<string>;
  readonly mayRepeat: boolean;
}

/** What undisturbed runs leave behind. It is plain data, so that a worker can be sent it. */
export type Baseline = readonly SinkBaseline[];

/** An entry names a sink, or a field as `sink.field`, and covers all that is under it. */
export function isIgnored(ignored: Ignored, name: string): boolean {
  const covers = (entry: string) => name === entry || name.startsWith(`${entry}.`) || name.startsWith(`${entry}/`);
  return ignored.some((entry) => (types.isRegExp(entry) ? name.search(entry) >= 0 : covers(entry)));
}

/** Those of one sink, without ignored fields, and one for each idempotency key. */
export function effectsIn({ effects }: Observation, sink: Sink, ignored: Ignored): Effect[] {
  const [label, keys] = [labelOf(sink), new Set<string>()];
  const isFirst = ({ idempotencyKey: key }: Effect) => key === undefined || (!keys.has(key) && keys.add(key));
  return effects
    .filter((effect) => labelOf(effect.sink) === label && isFirst(effect))
    .map(({ fields }) => ({ sink, fields: fields.filter(([path]) => !isIgnored(ignored, `${sink.name}.${path}`)) }));
}

export function tally(effects: readonly Effect[], masks: SinkBaseline['masks']): Map<string, Tally> {
  const tallies = new Map<string, Tally>();
  for (const effect of effects) {
    const fields = effect.fields.flatMap(([path, value]): Field[] => {
      const mask = masks.get(path) ?? 'none';
      return mask === 'all' ? [] : [[path, MASKS[mask](value)]];
    });
    const key = JSON.stringify(fields.toSorted());
    const known = tallies.get(key) ?? { fields, count: 0 };
    known.count++;
    tallies.set(key, known);
  }
  return tallies;
}

/** `runs` differ in what a fault may change without harm: the time, random numbers, and a database's ids. */
export function learnBaseline(runs: readonly Observation[], ignored: Ignored): Baseline {
  const [first] = runs as [Observation];
  const sinks = new Map(first.effects.map(({ sink }) => [labelOf(sink), sink]));
  return [...sinks].flatMap(([label, sink]) => {
    if (isIgnored(ignored, sink.name)) return [];
    const effects = runs.map((run) => effectsIn(run, sink, ignored));
    const masks = learnMasks(effects);
    const tallies = effects.map((own) => tally(own, masks));
    const isSteady = (key: string) => new Set(tallies.map((one) => one.get(key)?.count)).size === 1;
    const all = [...new Map(tallies.flatMap((one) => [...one]))];
    const expected = new Map(all.filter(([key]) => isSteady(key)));
    const unsteady = new Set(all.flatMap(([key]) => (isSteady(key) ? [] : key)));
    return { sink, masks, expected, unsteady, mayRepeat: first.startUpSinks.includes(label) };
  });
}

/** For each field, the least mask under which all runs have the same values. */
function learnMasks(runs: readonly Effect[][]): Map<string, Mask> {
  const valuesByPath = new Map<string, string[][]>();
  for (const [index, effects] of runs.entries()) {
    for (const [path, value] of effects.flatMap(({ fields }) => fields)) {
      const values = valuesByPath.get(path) ?? runs.map((): string[] => []);
      values[index]?.push(value);
      valuesByPath.set(path, values);
    }
  }
  const masks = new Map<string, Mask>();
  for (const [path, values] of valuesByPath) {
    const agrees = (mask: Mask) =>
      new Set(values.map((own) => String([...new Set(own.map(MASKS[mask]))].sort()))).size === 1;
    const mask = (Object.keys(MASKS) as Mask[]).find(agrees) ?? 'all';
    if (mask !== 'none') masks.set(path, mask);
  }
  return masks;
}
