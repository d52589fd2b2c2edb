import { groupBy, indices, rootOf } from './collections.js';
import type { Fits, Hints } from './fits.js';

/** With more candidates than this for each item, comparing them all would cost more than it saves. */
const CANDIDATES_PER_ITEM = 32;

/** An item, as far as order is concerned. */
export interface Entry {
  /** Entries with the same one fit the same slots. */
  readonly likeness: number;
  /** It fits only slots of this family. */
  readonly family: number;
  fits(kind: number): boolean;
}

/** The place of one expectation. */
export interface Slot {
  readonly kind: number;
  readonly family: number;
}

/** Can the slots be filled in their order, each with the next entry of one of the sequences? */
export interface OrderProblem {
  readonly sequences: readonly (readonly Entry[])[];
  readonly slots: readonly Slot[];
}

export function orderProblem<T>(
  sequences: readonly (readonly T[])[],
  expectedCount: number,
  fits: Fits<T>,
  hints: Hints<T>,
): OrderProblem {
  const kinds = indices(expectedCount).map(hints.kindOf);
  const slotsByKind = groupBy(kinds, (kind) => kind);
  const comparisons = [...slotsByKind.keys()].reduce((sum, kind) => sum + hints.candidatesOf(kind).length, 0);
  if (comparisons > CANDIDATES_PER_ITEM * expectedCount + 10_000) {
    let count = 0;
    const entryOf = (item: T): Entry => ({ likeness: count++, family: 0, fits: (kind) => fits(item, kind) });
    return {
      sequences: sequences.map((items) => items.map(entryOf)),
      slots: kinds.map((kind) => ({ kind, family: 0 })),
    };
  }

  const kindsOfItem = fittingKinds(slotsByKind, fits, hints);
  const familyOf = families(kindsOfItem.values());
  const entries = new Map<string, Entry>();
  const entryOf = (item: T): Entry => {
    const own = kindsOfItem.get(item) ?? [];
    const fitting = new Set(own);
    const entry = entries.get(own.join()) ?? {
      likeness: entries.size,
      family: familyOf(own[0] ?? -1),
      fits: (kind) => fitting.has(kind),
    };
    entries.set(own.join(), entry);
    return entry;
  };
  return {
    sequences: sequences.map((items) => items.map(entryOf)),
    slots: kinds.map((kind) => ({ kind, family: familyOf(kind) })),
  };
}

/** A kind that needs all of the items which fit it leaves none of them to looser kinds. */
function fittingKinds<T>(slotsByKind: Map<number, number[]>, fits: Fits<T>, hints: Hints<T>): Map<T, number[]> {
  const table = Array.from(slotsByKind, ([kind, { length }]) => ({
    kind,
    needs: length,
    items: hints.candidatesOf(kind).filter((item) => fits(item, kind)),
  }));
  const kindsOfItem = new Map<T, number[]>();
  const reserved = new Set<T>();
  for (const { kind, needs, items } of table.sort((a, b) => a.items.length - b.items.length)) {
    const left = items.filter((item) => !reserved.has(item));
    for (const item of left) {
      const earlier = kindsOfItem.get(item);
      if (left.length === needs) reserved.add(item);
      if (earlier && left.length !== needs) earlier.push(kind);
      else kindsOfItem.set(item, [kind]);
    }
  }
  return kindsOfItem;
}

/** Kinds that share an item are of one family. */
function families(kindsOfItems: Iterable<readonly number[]>): (kind: number) => number {
  const parents = new Map<number, number>();
  const familyOf = (kind: number) => rootOf(parents, kind);
  for (const [first = 0, ...others] of kindsOfItems) {
    for (const other of others) if (familyOf(other) !== familyOf(first)) parents.set(familyOf(other), familyOf(first));
  }
  return familyOf;
}
