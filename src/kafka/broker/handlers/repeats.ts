/**
 * A request's topics as Kafka sees them where it puts them in a map: each once, and none without partitions. Of a
 * partition that is named twice, the last counts.
 */
export function mergeRepeats<Topic extends { readonly partitions: readonly unknown[] }>(
  topics: readonly Topic[],
  nameOf: (topic: Topic) => string,
  indexOf: (partition: Topic['partitions'][number]) => unknown,
): Topic[] {
  const merged = new Map<string, { topic: Topic; partitions: Map<unknown, unknown> }>();
  for (const topic of topics) {
    for (const partition of topic.partitions) {
      const entry = merged.get(nameOf(topic)) ?? { topic, partitions: new Map() };
      merged.set(nameOf(topic), entry);
      entry.partitions.set(indexOf(partition), partition);
    }
  }
  return Array.from(merged.values(), ({ topic, partitions }) => ({ ...topic, partitions: [...partitions.values()] }));
}

/** For a read that a request may repeat: a large thing is then described once, and its description shared. */
export function onceEach<Key, Result>(read: (key: Key) => Result): (key: Key) => Result {
  const results = new Map<Key, Result>();
  return (key) => {
    if (!results.has(key)) results.set(key, read(key));
    return results.get(key) as Result;
  };
}
