import type { Uuid } from '../../../protocol/tables.js';
import type { CoordinatorHost } from '../../coordinator-host.js';

/** A topic's id and a partition's index in one string, so that sets and maps can hold it. */
export type PartitionKey = `${Uuid}/${number}`;

export interface TopicPartitions {
  readonly topicId: Uuid;
  readonly partitions: readonly number[];
}

export function partitionKey(topicId: Uuid, partition: number): PartitionKey {
  return `${topicId}/${partition}`;
}

export function topicIdOf(key: PartitionKey): Uuid {
  return key.slice(0, key.indexOf('/'));
}

export function keysOf(topics: readonly TopicPartitions[]): PartitionKey[] {
  return topics.flatMap(({ topicId, partitions }) => partitions.map((partition) => partitionKey(topicId, partition)));
}

export function byTopicId(keys: Iterable<PartitionKey>): TopicPartitions[] {
  const topics = new Map<Uuid, number[]>();
  for (const key of [...keys].sort()) {
    const topicId = topicIdOf(key);
    const partitions = topics.get(topicId) ?? [];
    topics.set(topicId, partitions);
    partitions.push(Number(key.slice(topicId.length + 1)));
  }
  return Array.from(topics, ([topicId, partitions]) => ({ topicId, partitions: partitions.sort((a, b) => a - b) }));
}

/** Leaves out the topics that no longer exist. */
export function byNamedTopic(
  host: CoordinatorHost,
  keys: Iterable<PartitionKey>,
): (TopicPartitions & { topicName: string })[] {
  return byTopicId(keys).flatMap((topic) => {
    const topicName = host.topicById(topic.topicId)?.name;
    return topicName === undefined ? [] : { ...topic, topicName };
  });
}

/** Leaves out the topics that no longer exist. */
export function keysOfNamed(
  host: CoordinatorHost,
  topics: readonly { topic: string; partitions: number[] }[],
): PartitionKey[] {
  return topics.flatMap(({ topic, partitions }) => {
    const topicId = host.topic(topic)?.id;
    return topicId === undefined ? [] : keysOf([{ topicId, partitions }]);
  });
}
