import type { Effect, Field } from './effect.js';

/** Effects that are alike once their fields are masked. */
export interface Tally {
  readonly fields: readonly Field[];
  count: number;
}

/** The same for effects that are alike. */
export function identityOf({ fields }: Pick<Effect, 'fields'>): string {
  return JSON.stringify(fields.toSorted());
}

/** By identity. */
export function tally(effects: readonly Effect[]): Map<string, Tally> {
  const tallies = new Map<string, Tally>();
  for (const effect of effects) {
    const identity = identityOf(effect);
    const known = tallies.get(identity) ?? { fields: effect.fields, count: 0 };
    known.count++;
    tallies.set(identity, known);
  }
  return tallies;
}
