/** As `Map.groupBy`, which Node 20 lacks. */
export function groupBy<T, K>(items: Iterable<T>, keyOf: (item: T) => K): Map<K, T[]> {
  const groups = new Map<K, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key);
    if (group) group.push(item);
    else groups.set(key, [item]);
  }
  return groups;
}

export const indices = (count: number): number[] => Array.from({ length: count }, (_, index) => index);

/** Follows `parents` to the end, and shortens the way for the next time. */
export function rootOf(parents: Map<number, number>, start: number): number {
  const way: number[] = [];
  let root = start;
  for (let parent = parents.get(root); parent !== undefined; parent = parents.get(root)) {
    way.push(root);
    root = parent;
  }
  for (const passed of way) parents.set(passed, root);
  return root;
}

/** Gives the last result again for a list with the same items. Most events change no record. */
export function unlessUnchanged<T, R>(compute: (list: readonly T[]) => R): (list: readonly T[]) => R {
  let last: { list: readonly T[]; result: R } | undefined;
  return (list) => {
    if (last?.list.length !== list.length || last.list.some((item, at) => item !== list[at])) {
      last = { list, result: compute(list) };
    }
    return last.result;
  };
}
