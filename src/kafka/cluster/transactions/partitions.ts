import type { TopicPartition } from '../coordinator-host.js';

type Index = Map<string, Set<number>>;

/** Up to here, looking through a list is cheaper than indexing it. */
const SHORT_LIST = 32;
/** A transaction's list never changes, and each of its writes is looked up in it. */
const indexes = new WeakMap<readonly TopicPartition[], Index>();

export function includesPartition(partitions: readonly TopicPartition[], wanted: TopicPartition): boolean {
  if (partitions.length <= SHORT_LIST) {
    return partitions.some(({ topic, partition }) => topic === wanted.topic && partition === wanted.partition);
  }
  let index = indexes.get(partitions);
  if (!index) {
    index = new Map();
    for (const partition of partitions) addTo(index, partition);
    indexes.set(partitions, index);
  }
  return index.get(wanted.topic)?.has(wanted.partition) ?? false;
}

export function withPartitions(
  present: readonly TopicPartition[],
  added: readonly TopicPartition[],
): readonly TopicPartition[] {
  const seen: Index = new Map();
  const fresh = added.filter((partition) => !includesPartition(present, partition) && addTo(seen, partition));
  return fresh.length > 0 ? present.concat(fresh.map(({ topic, partition }) => ({ topic, partition }))) : present;
}

/** Tells whether it is new. */
function addTo(index: Index, { topic, partition }: TopicPartition): boolean {
  const partitions = index.get(topic) ?? new Set<number>();
  const isNew = !partitions.has(partition);
  index.set(topic, partitions.add(partition));
  return isNew;
}

export function groupByTopic(partitions: readonly TopicPartition[]): { topic: string; partitions: number[] }[] {
  const byTopic = new Map<string, number[]>();
  for (const { topic, partition } of partitions) {
    const numbers = byTopic.get(topic);
    if (numbers) numbers.push(partition);
    else byTopic.set(topic, [partition]);
  }
  return Array.from(byTopic, ([topic, numbers]) => ({ topic, partitions: numbers }));
}
