/** The order in which a Java `HashMap` would list these items. It settles Kafka's ties, and clients can see it. */
export function inHashMapOrder<T>(items: readonly T[], keyOf: (item: T) => string): T[] {
  let capacity = 16;
  while (items.length > capacity * 0.75) capacity *= 2;
  return items
    .map((item) => ({ item, bucket: spreadHash(keyOf(item)) & (capacity - 1) }))
    .sort((a, b) => a.bucket - b.bucket)
    .map(({ item }) => item);
}

/** The name that occurs most often. */
export function mostVoted(votes: readonly string[]): string | undefined {
  const count = (name: string) => votes.filter((vote) => vote === name).length;
  return inHashMapOrder([...new Set(votes)], (name) => name).sort((a, b) => count(b) - count(a))[0];
}

function spreadHash(key: string): number {
  let hash = 0;
  for (let index = 0; index < key.length; index++) hash = (Math.imul(hash, 31) + key.charCodeAt(index)) | 0;
  return hash ^ (hash >>> 16);
}
