import { printable } from '../../history/words.js';
import {
  type Effect,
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

/**
 * A key that expires, and that the app only sets and reads, is taken for its own cache, lock or mark, whose absence
 * does no harm of itself.
 */
export function mayBeAbsent({ expiry }: Effect): boolean {
  return expiry !== undefined && (expiry.use === 'read' || NAMED_AS_CACHE.test(expiry.key));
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
