import { printable } from '../../history/words.js';
import {
  type Effect,
  EXPIRES,
  type Expiry,
  type Field,
  isInKey,
  labelOf,
  type Observation,
  withoutGenerated,
} from './effect.js';

/** Longer than a missing effect is waited for, so that a key which is compared does not expire meanwhile. */
const LASTING_MINUTES = 20;
const NAMED_AS_CACHE = /cache/i;
/** A lock's fencing counter outlives it, and rightly grows with each attempt. */
const NAMED_AS_LOCK = /(?<![a-z])((red)?locks?|mutex|fenc(e|ing))(?![a-z])/i;
const TIME = /^(\d{4}-\d\d-\d\d[T ]\d\d:|1\d{9}(\d{3})?$)/;

/** The key of an entry, as far as it is compared. */
export function keyOf({ fields }: { readonly fields: readonly Field[] }): string {
  return JSON.stringify(fields.filter(isInKey));
}

/** Leaves out fencing counters, and the keys that expire soon in any of `runs`, which are gone in the end with or without a fault. */
export function withLastingKeys(runs: readonly Observation[]): Observation[] {
  const isShortLived = shortLivedIn(runs);
  return runs.map((run) => ({ ...run, effects: run.effects.filter((effect) => !isShortLived(effect)) }));
}

/** Of those keys that may be absent, the ones for which nothing but their use speaks. */
export function doubtfulKeysOf(effects: readonly Effect[]): Set<string> {
  const isShortLived = shortLivedIn([{ effects }]);
  const doubtful = effects.filter((one) => one.expiry?.use === 'read' && !isShortLived(one));
  return new Set(doubtful.map(({ expiry }) => String(expiry?.key)).filter((key) => !NAMED_AS_CACHE.test(key)));
}

/** The same run, in which `keys` are compared as if the app never read them. */
export function withResultKeys(run: Observation, keys: readonly string[]): Observation {
  const asResult = ({ expiry, ...effect }: Effect): Effect =>
    expiry ? { ...effect, expiry: keys.includes(expiry.key) ? { ...expiry, use: undefined } : expiry } : effect;
  return { ...run, effects: run.effects.map(asResult) };
}

/** The values in a key's entries that say something: no times, masked values or parts of the key's own name. */
function dataIn(entries: readonly Effect[]): Field[] {
  return entries.flatMap(({ fields, expiry }) =>
    fields.filter((field) => {
      const value = plainValueOf(field);
      const isInName = expiry?.key.split(':').includes(value);
      return !isInKey(field) && field[0] !== EXPIRES && !value.includes('*') && !TIME.test(value) && !isInName;
    }),
  );
}

/** Stores differ in whether they give a number as text. */
function plainValueOf([, json]: Field): string {
  const text = json.replace(/^"(.*)"$/s, '$1');
  return /^-?\d+\.\d+$/.test(text) ? String(Number(text)) : text;
}

/** Whether a key's entries say more than that something is done, as a total with its last offset does. */
export function holdsData(entries: readonly Effect[]): boolean {
  const data = dataIn(entries);
  return new Set(data.map(([path]) => path)).size > 1 && new Set(data.map(plainValueOf)).size > 1;
}

/** The keys that expire, and of which one row holds all the data, so that a reader can fill them in again. */
export function copiesOfRows(effects: readonly Effect[]): Set<string> {
  const rows = effects.flatMap(({ sink, fields }) => (sink.kind === 'table' ? new Set(fields.map(plainValueOf)) : []));
  const byKey = new Map<string, Effect[]>();
  for (const one of effects) if (one.expiry) byKey.set(one.expiry.key, [...(byKey.get(one.expiry.key) ?? []), one]);
  const copies = [...byKey].filter(([, entries]) => {
    const values = dataIn(entries).map(plainValueOf);
    return holdsData(entries) && rows.some((row) => values.every((value) => row.has(value)));
  });
  return new Set(copies.map(([key]) => key));
}

/** A key that expires may be a cache, a lock or a mark, whose absence does no harm of itself. */
export function mayBeAbsent({ expiry }: Effect): boolean {
  return expiry !== undefined && (expiry.use === 'read' || expiry.use === 'copied' || NAMED_AS_CACHE.test(expiry.key));
}

/** A sentence for each sink that has keys which `withLastingKeys` leaves out. */
export function shortLivedWarnings(runs: readonly Observation[], isWanted: (sink: string) => boolean): string[] {
  const effects = runs.flatMap((run) => run.effects).filter(shortLivedIn(runs));
  const labels = new Set(effects.filter(({ sink }) => isWanted(sink.name)).map(({ sink }) => labelOf(sink)));
  return [...labels].map((label) =>
    printable(
      `Keys in ${label} that expire within ${LASTING_MINUTES} minutes, or count a lock's holders, are not compared.`,
    ),
  );
}

function shortLivedIn(runs: readonly Pick<Observation, 'effects'>[]): (effect: Effect) => boolean {
  const expiries = runs.flatMap(({ effects }) => effects.flatMap(({ expiry }) => expiry ?? []));
  const isFence = ({ key, use }: Expiry) => use === 'counted' && NAMED_AS_LOCK.test(key);
  const soon = expiries.filter((expiry) => expiry.leftMs < LASTING_MINUTES * 60_000 || isFence(expiry));
  const keys = new Set(soon.map(({ key }) => withoutGenerated(key)));
  return ({ expiry }) => expiry !== undefined && keys.has(withoutGenerated(expiry.key));
}
