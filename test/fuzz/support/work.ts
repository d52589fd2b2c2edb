import assert from 'node:assert';

export const SCANNED_LENGTH = 3000;
/** A linear handler visits a few hundred items for each of the request's. A quadratic one visits thousands. */
const MOST_VISITS = 1000 * SCANNED_LENGTH;

const SCANS = ['includes', 'indexOf', 'find', 'findIndex', 'findLast', 'some', 'every', 'filter', 'map', 'flatMap'];
const WALKERS = [
  [Array.prototype, [...SCANS, 'reduce', 'forEach', 'concat', 'sort', 'toSorted', Symbol.iterator]],
  [Map.prototype, ['keys', 'values', 'entries', Symbol.iterator]],
  [Set.prototype, ['values', Symbol.iterator]],
].flatMap(([owner, names]) => names.map((name) => ({ owner, name, original: owner[name] })));

/**
 * Counts the items of each collection that `work` starts to walk, which unlike time is the same on each run. The walk
 * that passes the limit throws, so the stack names it. This slows its thread for good, so it is for a worker.
 */
export function assertLinear(work) {
  let visits = 0;
  for (const { owner, name, original } of WALKERS) {
    owner[name] = function (...parameters) {
      const before = visits;
      visits += this.length ?? this.size;
      if (before <= MOST_VISITS && visits > MOST_VISITS) throw new RangeError('Too many items were visited');
      return Reflect.apply(original, this, parameters);
    };
  }
  try {
    const result = work();
    assert(visits <= MOST_VISITS, `${visits} items were visited`);
    return result;
  } finally {
    for (const { owner, name, original } of WALKERS) owner[name] = original;
  }
}
