/** The value for `key`, which is made if there is none. */
export function memo<K, V>(
  cache: { get(key: K): V | undefined; set(key: K, value: V): unknown },
  key: K,
  make: () => V,
): V {
  let value = cache.get(key);
  if (value === undefined) {
    value = make();
    cache.set(key, value);
  }
  return value;
}

/** As `memo`. Once settled, a value is given without a promise, and a failure is forgotten. */
export function memoAsync<K, V>(cache: Map<K, V | Promise<V>>, key: K, make: () => Promise<V>): V | Promise<V> {
  return memo(cache, key, () => {
    const made = make();
    made.then(
      (value) => cache.set(key, value),
      () => cache.delete(key),
    );
    return made;
  });
}
