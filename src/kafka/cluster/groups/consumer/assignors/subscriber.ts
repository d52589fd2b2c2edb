import type { TopicView } from '../../../coordinator-host.js';
import { type PartitionKey, partitionKey } from '../partitions.js';

/** A member, as an assignor sees it. */
export interface Subscriber {
  readonly memberId: string;
  readonly instanceId: string | null;
  readonly topics: readonly TopicView[];
  /** Its last target. */
  readonly previous: readonly PartitionKey[];
}

/** Partitions by member id. */
export type Targets = Map<string, PartitionKey[]>;

/** Each subscribed topic with its partitions, and those of `subscribers` that want it, in their order. */
export function demandByTopic<S extends Subscriber>(
  subscribers: readonly S[],
): { partitions: PartitionKey[]; takers: S[] }[] {
  const topics = new Map(subscribers.flatMap(({ topics }) => topics.map((topic) => [topic.id, topic] as const)));
  return Array.from(topics.values(), ({ id, partitionCount }) => ({
    partitions: Array.from({ length: partitionCount }, (_, index) => partitionKey(id, index)),
    takers: subscribers.filter((subscriber) => subscriber.topics.some((topic) => topic.id === id)),
  }));
}
