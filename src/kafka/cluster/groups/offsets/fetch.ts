import type { RequestBody, ResponseBody } from '../../../protocol/apis.js';
import { Errors } from '../../../protocol/error-codes.js';
import { type Uuid, ZERO_UUID } from '../../../protocol/tables.js';
import { groupByTopic } from '../../transactions/partitions.js';
import type { ShardState } from '../replay.js';
import type { OffsetEntry } from './offset-store.js';

export type OffsetQuery = RequestBody<'OffsetFetch'>['groups'][number];
export type FetchedTopic = ResponseBody<'OffsetFetch'>['groups'][number]['topics'][number];
type FetchedPartition = FetchedTopic['partitions'][number];

/** A query without topics asks for every committed offset. An unknown group has none, which is no error. */
export function fetchOffsets(state: ShardState, query: OffsetQuery, requireStable: boolean): FetchedTopic[] {
  const { groupId, memberId, memberEpoch, topics } = query;
  state.groups.get(groupId)?.admitOffsetFetch?.(memberId, memberEpoch);
  return (topics ?? committedPartitions(state, groupId)).map(({ name, topicId, partitionIndexes }) => ({
    name,
    topicId,
    partitions: partitionIndexes.map((partition) => {
      const entry = state.offsets.get({ group: groupId, topic: name, partition });
      if (requireStable && entry?.pending.size) return noOffset(partition, Errors.UNSTABLE_OFFSET_COMMIT);
      return committedOffset(partition, entry, topicId);
    }),
  }));
}

export function noOffset(partitionIndex: number, errorCode: number): FetchedPartition {
  return { partitionIndex, committedOffset: -1, committedLeaderEpoch: -1, metadata: '', errorCode };
}

function committedOffset(partitionIndex: number, entry: OffsetEntry | undefined, askedId: Uuid): FetchedPartition {
  const none = noOffset(partitionIndex, Errors.NONE);
  if (!entry?.committed) return none;
  const { offset, leaderEpoch, metadata, topicId } = entry.committed;
  const isOfNamesake = topicId !== ZERO_UUID && askedId !== ZERO_UUID && topicId !== askedId;
  return isOfNamesake ? none : { ...none, committedOffset: offset, committedLeaderEpoch: leaderEpoch, metadata };
}

function committedPartitions({ offsets }: ShardState, groupId: string): NonNullable<OffsetQuery['topics']> {
  const keys = offsets.entriesOf(groupId).flatMap(({ key, committed }) => (committed ? key : []));
  return groupByTopic(keys).map(({ topic, partitions }) => ({
    name: topic,
    topicId: ZERO_UUID,
    partitionIndexes: partitions.sort((a, b) => a - b),
  }));
}
