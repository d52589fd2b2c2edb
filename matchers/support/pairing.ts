import { groupBy, indices } from './collections.js';
import { type Fits, type Hints, noHints } from './fits.js';
import { ItemPool } from './item-pool.js';

export { isInterleaving } from './interleaving.js';

/** Returns a function that gives an expectation an item which it has given to none before. */
function dealer<T>(fits: Fits<T>, hints: Hints<T>): (index: number) => T | undefined {
  const taken = new Set<T>();
  const pools = new Map<readonly T[], ItemPool<T>>();
  const exhausted = new Set<number>();
  return (index) => {
    const kind = hints.kindOf(index);
    if (exhausted.has(kind)) return undefined;
    const candidates = hints.candidatesOf(kind);
    const pool = pools.get(candidates) ?? new ItemPool(groupBy(candidates, hints.sequenceOf).values(), taken);
    pools.set(candidates, pool);
    const item = pool.take((candidate) => fits(candidate, kind));
    if (item === undefined) exhausted.add(kind);
    return item;
  };
}

/**
 * Gives as many expectations as possible an item of their own, and returns each one's item by index. Expectations may
 * overlap, so a loose one gives way where a strict one needs its item. This is Pothen and Fan's bipartite matching.
 */
export function pairUp<T>(
  items: readonly T[],
  expectedCount: number,
  fits: Fits<T>,
  hints: Hints<T> = noHints(items),
): (T | undefined)[] {
  const owners = new Map<T, number>();
  const paired: (T | undefined)[] = Array.from({ length: expectedCount }, () => undefined);
  const takeFree = dealer(fits, hints);

  /** Looks for a chain of expectations in which each takes the next one's item, and the last a free one. */
  function augment(first: number, takeOwned: (index: number) => T | undefined): boolean {
    const chain = [first];
    for (let last = chain.at(-1); last !== undefined; last = chain.at(-1)) {
      let item = takeFree(last);
      if (item !== undefined) {
        for (const index of chain.reverse()) {
          owners.set(item as T, index);
          [paired[index], item] = [item, paired[index]];
        }
        return true;
      }
      const owned = takeOwned(last);
      if (owned === undefined) chain.pop();
      else chain.push(owners.get(owned) as number);
    }
    return false;
  }

  const choice = (kind: number) => hints.candidatesOf(kind).length;
  const strictFirst = [...groupBy(indices(expectedCount), hints.kindOf)].sort(([a], [b]) => choice(a) - choice(b));
  let unpaired = strictFirst.flatMap(([, ofKind]) => ofKind);
  const round = (takeOwned: (index: number) => T | undefined) => {
    const before = unpaired.length;
    unpaired = unpaired.filter((index) => owners.size === items.length || !augment(index, takeOwned));
    return unpaired.length < before;
  };
  round(() => undefined);
  // Each round looks at an owned item once. One that pairs nothing shows that nothing more can be paired.
  while (round(dealer(fits, hints)));
  return paired;
}
