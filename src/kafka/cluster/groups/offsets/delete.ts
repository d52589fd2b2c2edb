import { Errors } from '../../../protocol/error-codes.js';
import { ZERO_UUID } from '../../../protocol/tables.js';
import type { TopicView } from '../../coordinator-host.js';
import { requireGroup } from '../admin.js';
import { attempt } from '../group-error.js';
import type { Shard } from '../shard.js';
import type { OffsetEntry } from './offset-store.js';
import { offsetTombstone } from './records.js';

/** Returns an error code for each of the partitions. */
export function deleteOffsets(
  shard: Shard,
  groupId: string,
  partitions: readonly { topic: TopicView; partitionIndex: number }[],
): number[] {
  const group = requireGroup(shard, groupId);
  group.admitOffsetDelete?.();
  const names = new Set(partitions.map(({ topic }) => topic.name));
  const subscribed = new Set([...names].filter((name) => group.isSubscribedTo(name)));
  const entries = partitions
    .filter(({ topic }) => !subscribed.has(topic.name))
    .flatMap(
      ({ topic, partitionIndex: partition }) =>
        shard.offsets.get({ group: groupId, topic: topic.name, partition }) ?? [],
    );
  removeEntries(shard, groupId, entries);
  return partitions.map(({ topic }) => (subscribed.has(topic.name) ? Errors.GROUP_SUBSCRIBED_TO_TOPIC : Errors.NONE));
}

/** Offsets that are known to be those of a newer topic of the same name stay. */
export function deleteOffsetsOfTopics(shard: Shard, topics: readonly TopicView[]): void {
  const isOfDeletedTopic = ({ key, committed, pending }: OffsetEntry) =>
    topics.some(
      ({ name, id }) =>
        name === key.topic && (pending.size > 0 || committed?.topicId === id || committed?.topicId === ZERO_UUID),
    );
  for (const groupId of shard.groups.keys()) {
    // Kafka does not try again either: what cannot be written now is left to expire.
    attempt(() => removeEntries(shard, groupId, shard.offsets.entriesOf(groupId).filter(isOfDeletedTopic)));
  }
}

export function removeEntries(shard: Shard, groupId: string, entries: readonly OffsetEntry[]): void {
  shard.append(entries.map(({ key }) => offsetTombstone(key)));
  for (const { key } of entries) shard.offsets.delete(key);
  shard.expiry.review(groupId);
}
