import type { PartitionKey } from '../partitions.js';
import { demandByTopic, type Subscriber, type Targets } from './subscriber.js';

interface Holder extends Subscriber {
  readonly held: PartitionKey[];
}

/** Spreads all partitions as evenly as the subscriptions allow, and moves as few as it can. */
export function assignUniformly(subscribers: readonly Subscriber[]): Targets {
  const holders = subscribers.map((subscriber): Holder => ({ ...subscriber, held: [] }));
  // Topics with the fewest takers go first, as they leave the least choice.
  const topics = demandByTopic(holders).sort((a, b) => a.takers.length - b.takers.length);
  const takersOf = new Map(topics.flatMap(({ partitions, takers }) => partitions.map((key) => [key, takers] as const)));

  const free = new Map(takersOf);
  for (const holder of holders) {
    for (const partition of holder.previous) {
      if (free.get(partition)?.includes(holder) && free.delete(partition)) holder.held.push(partition);
    }
  }
  for (const [partition, takers] of free) leastLoaded(takers).held.push(partition);
  while (moveOne(holders, takersOf));
  return new Map(holders.map(({ memberId, held }) => [memberId, held]));
}

/** Moves a partition from the fullest member for which that evens things out. Tells whether there was one. */
function moveOne(holders: readonly Holder[], takersOf: ReadonlyMap<PartitionKey, readonly Holder[]>): boolean {
  for (const { held } of holders.toSorted((a, b) => b.held.length - a.held.length)) {
    for (const partition of held.toReversed()) {
      const receiver = leastLoaded(takersOf.get(partition) ?? []);
      if (receiver.held.length + 1 >= held.length) continue;
      held.splice(held.indexOf(partition), 1);
      receiver.held.push(partition);
      return true;
    }
  }
  return false;
}

function leastLoaded(takers: readonly Holder[]): Holder {
  return takers.reduce((least, taker) => (taker.held.length < least.held.length ? taker : least));
}
