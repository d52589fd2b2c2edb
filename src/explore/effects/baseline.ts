import { types } from 'node:util';
import { type Effect, labelOf, type Observation, type SeedData, type Sink } from './effect.js';
import { keyOf, mayBeAbsent, withLastingKeys } from './expiring-keys.js';
import { type Formats, takenApart } from './formats.js';
import { learnFormats, learnMasks, type Masking, masked } from './masks.js';
import { learnEndings } from './order.js';
import { identityOf, type Tally, tally } from './tally.js';

export type Ignored = readonly (string | RegExp)[];

/** How the effects of one sink are read. */
interface Comparison extends Masking {
  /** Set where different effects have one idempotency key, as all the events of one order may. */
  readonly sharesKeys: boolean;
}

/** Effects go by their identity here. */
export interface SinkBaseline extends Comparison {
  readonly sink: Sink;
  /** What every undisturbed run left, and as often. */
  readonly expected: ReadonlyMap<string, Tally>;
  /** What they left more or less often, such as a heartbeat. */
  readonly unsteady: ReadonlySet<string>;
  /** What was written only at start-up, and so may come again at each start. */
  readonly startUp: ReadonlySet<string>;
  /** Set where nothing else was written, so that a start may also add or change something. */
  readonly isStartUpOnly: boolean;
  /** Set where it had contents from the scenario, and the app has left those alone or has deleted them all. */
  readonly seedData: keyof SeedData | undefined;
  /** The keys in Redis that a run may lack, such as those of a cache. */
  readonly optionalKeys: ReadonlySet<string>;
  readonly endings: ReturnType<typeof learnEndings>;
}

/** What undisturbed runs leave behind. It is plain data, so that a worker can be sent it. */
export type Baseline = readonly SinkBaseline[];

/** An entry names a sink, or a field as `sink.field`, and covers all that is under it. */
export function isIgnored(ignored: Ignored, name: string): boolean {
  const covers = (entry: string) => name === entry || name.startsWith(`${entry}.`) || name.startsWith(`${entry}/`);
  return ignored.some((entry) => (types.isRegExp(entry) ? name.search(entry) >= 0 : covers(entry)));
}

/** The effects on one sink, as far as they are compared, and one for each idempotency key. */
export function comparedIn(seen: Observation, sink: Sink, comparison: Comparison, ignored: Ignored): Effect[] {
  const known = new Set<string>();
  const isFirst = (effect: Effect) => {
    if (effect.idempotencyKey === undefined) return true;
    const key = effect.idempotencyKey + (comparison.sharesKeys ? identityOf(effect) : '');
    return !known.has(key) && known.add(key);
  };
  return effectsIn(seen, sink, comparison.formats, ignored)
    .map((effect) => ({ ...effect, fields: masked(effect.fields, comparison) }))
    .filter(isFirst);
}

/** Those that have their place in an order: not what comes with time or with a start. */
export function ordered(effects: readonly Effect[], { expected, startUp }: Pick<SinkBaseline, 'expected' | 'startUp'>) {
  return effects.filter(
    (effect) => effect.lane && expected.has(identityOf(effect)) && !startUp.has(identityOf(effect)),
  );
}

/** `runs` differ in what a fault may change without harm: the time, random numbers, and a database's ids. */
export function learnBaseline(observations: readonly Observation[], ignored: Ignored): Baseline {
  const runs = withLastingKeys(observations);
  const [first] = runs as [Observation];
  const { untouched = [], emptied = [] } = first.seedData ?? {};
  const isOwn = (sink: Sink) => !isIgnored(ignored, sink.name) && !untouched.includes(labelOf(sink));
  // Where the app leaves nothing else, such keys are what it is for.
  const hasOtherEffects =
    emptied.some(isOwn) ||
    first.effects.some((effect) => !mayBeAbsent(effect) && !effect.isStartUp && isOwn(effect.sink));
  const sinks = new Map([...first.effects.map(({ sink }) => sink), ...emptied].map((sink) => [labelOf(sink), sink]));
  return [...sinks].flatMap(([label, sink]) => {
    if (isIgnored(ignored, sink.name)) return [];
    const formats = learnFormats(runs.map((run) => effectsIn(run, sink, new Map(), ignored)));
    const masks = learnMasks(
      runs.map((run) => effectsIn(run, sink, formats, ignored)),
      formats,
    );
    const comparison = { formats, masks, sharesKeys: sharesKeys(effectsIn(first, sink, formats, ignored)) };
    const effects = runs.map((run) => comparedIn(run, sink, comparison, ignored));
    const tallies = effects.map(tally);
    const isSteady = (key: string) => new Set(tallies.map((one) => one.get(key)?.count)).size === 1;
    const all = [...new Map(tallies.flatMap((one) => [...one]))];
    const expected = new Map(all.filter(([key]) => isSteady(key)));
    const unsteady = new Set(all.flatMap(([key]) => (isSteady(key) ? [] : key)));
    const later = new Set(effects[0]?.filter(({ isStartUp }) => !isStartUp).map(identityOf));
    const startUp = new Set([...expected.keys()].filter((key) => !later.has(key)));
    const endings = learnEndings(effects.map((own) => ordered(own, { expected, startUp })));
    const isStartUpOnly = first.startUpSinks.includes(label);
    const seedData = emptied.includes(sink) ? 'emptied' : untouched.includes(label) ? 'untouched' : undefined;
    const optionalKeys = new Set(hasOtherEffects ? effects.flat().filter(mayBeAbsent).map(keyOf) : []);
    return { sink, ...comparison, expected, unsteady, startUp, isStartUpOnly, seedData, optionalKeys, endings };
  });
}

function sharesKeys(effects: readonly Effect[]): boolean {
  const keyed = effects.filter(({ idempotencyKey }) => idempotencyKey !== undefined);
  const lastWithKey = new Map(keyed.map((effect) => [effect.idempotencyKey, identityOf(effect)]));
  return keyed.some((effect) => lastWithKey.get(effect.idempotencyKey) !== identityOf(effect));
}

/** Those of one sink, without ignored fields. */
function effectsIn({ effects }: Observation, sink: Sink, formats: Formats, ignored: Ignored): Effect[] {
  const label = labelOf(sink);
  return effects
    .filter((effect) => labelOf(effect.sink) === label)
    .map((effect) => ({
      ...effect,
      fields: takenApart(effect.fields, formats).filter(([path]) => !isIgnored(ignored, `${sink.name}.${path}`)),
    }));
}
