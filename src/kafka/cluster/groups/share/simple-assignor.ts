import type { PartitionKey } from '../consumer/partitions.js';

/** A member, as the assignor sees it. */
export interface Sharer {
  readonly memberId: string;
  /** The partitions that it may have, by topic. */
  readonly wanted: ReadonlyMap<string, readonly PartitionKey[]>;
  readonly previous: readonly PartitionKey[];
}

/** Kafka's `simple` assignor. Where all want the same, their partitions are one pool. Otherwise each topic is one. */
export function assignSimply(sharers: readonly Sharer[]): Map<string, PartitionKey[]> {
  const topics = [...new Map(sharers.flatMap(({ wanted }) => [...wanted]))];
  const pools = sharers.every(({ wanted }) => wanted.size === topics.length)
    ? [{ partitions: topics.flatMap(([, partitions]) => partitions), takers: sharers }]
    : topics.map(([topic, partitions]) => ({ partitions, takers: sharers.filter(({ wanted }) => wanted.has(topic)) }));
  const targets = new Map(sharers.map(({ memberId }): [string, PartitionKey[]] => [memberId, []]));
  for (const { partitions, takers } of pools) {
    for (const { memberId, held } of shareOut(partitions, takers)) targets.get(memberId)?.push(...held);
  }
  return targets;
}

/** Each partition goes to as few members as leaves none of them idle, and members keep what they can. */
function shareOut(partitions: readonly PartitionKey[], takers: readonly Sharer[]) {
  const sharing = Math.ceil(takers.length / partitions.length);
  const places = new Map(partitions.map((partition) => [partition, sharing]));
  const placesUpTo = (index: number) => Math.ceil((index * sharing * partitions.length) / takers.length);
  const hands = takers.map((taker, index) => ({
    ...taker,
    quota: placesUpTo(index + 1) - placesUpTo(index),
    held: new Set<PartitionKey>(),
  }));
  const placesOf = (partition: PartitionKey) => places.get(partition) ?? 0;
  const take = ({ held, quota }: (typeof hands)[number], offered: readonly PartitionKey[]) => {
    for (const partition of offered) {
      if (held.size === quota || held.has(partition) || placesOf(partition) === 0) continue;
      held.add(partition);
      places.set(partition, placesOf(partition) - 1);
    }
  };
  for (const hand of hands) take(hand, hand.previous);
  for (const hand of hands)
    take(
      hand,
      partitions.toSorted((a, b) => placesOf(b) - placesOf(a)),
    );
  return hands;
}
