import { Errors } from '../../../protocol/error-codes.js';
import { ZERO_UUID } from '../../../protocol/tables.js';
import type { TopicView } from '../../coordinator-host.js';
import { ClassicGroup } from '../classic/classic-group.js';
import type { Committer, Group } from '../group.js';
import { GroupError } from '../group-error.js';
import type { Producer, Shard } from '../shard.js';
import { NO_EXPIRY, offsetRecord } from './records.js';

const GROUP_ID_NOT_FOUND_SINCE = 9;

export interface PartitionCommit {
  readonly topic: TopicView;
  readonly partitionIndex: number;
  readonly committedOffset: number;
  readonly committedLeaderEpoch: number;
  readonly committedMetadata: string | null;
}

export interface Commit {
  readonly groupId: string;
  readonly committer: Committer;
  readonly partitions: readonly PartitionCommit[];
  /** Old versions let the client choose. */
  readonly retentionTimeMs?: number;
  /** Set where the commit is part of a transaction. */
  readonly producer?: Producer;
}

/** Returns an error code for each of the partitions. */
export function commitOffsets(shard: Shard, commit: Commit): number[] {
  const { groupId, committer, partitions, retentionTimeMs, producer } = commit;
  const { clock, config } = shard.host;
  const group = shard.groups.get(groupId) ?? groupForOffsetsAlone(shard, commit);
  const check = group.admitCommit(shard, committer);
  const maxLength = config.get('offset.metadata.max.bytes');
  const fits = ({ committedMetadata }: PartitionCommit) => (committedMetadata?.length ?? 0) <= maxLength;

  const offsets = partitions.filter(fits).map(({ topic, partitionIndex, ...partition }) => {
    check?.(topic, partitionIndex);
    const value = {
      offset: partition.committedOffset,
      leaderEpoch: partition.committedLeaderEpoch,
      metadata: partition.committedMetadata ?? '',
      commitTimestamp: clock.now(),
      expireTimestamp: retentionTimeMs === undefined ? NO_EXPIRY : clock.now() + retentionTimeMs,
      topicId: producer ? ZERO_UUID : topic.id,
    };
    return { key: { group: groupId, topic: topic.name, partition: partitionIndex }, value };
  });
  const records = offsets.map(({ key, value }) => offsetRecord(key, value));
  const baseOffset = shard.append(records, producer);
  offsets.forEach(({ key, value }, index) => {
    shard.offsets.put(key, { ...value, recordOffset: baseOffset + index }, producer?.producerId);
  });
  shard.install(group);
  shard.expiry.review(groupId);
  return partitions.map((partition) => (fits(partition) ? Errors.NONE : Errors.OFFSET_METADATA_TOO_LARGE));
}

/** A client that assigns partitions itself may keep its offsets in a group that nobody ever joined. */
function groupForOffsetsAlone(shard: Shard, { groupId, committer }: Commit): Group {
  if (committer.generation < 0) return new ClassicGroup(groupId, shard.host.clock.now());
  const knowsTheError = !committer.transactional && committer.version >= GROUP_ID_NOT_FOUND_SINCE;
  throw new GroupError(knowsTheError ? Errors.GROUP_ID_NOT_FOUND : Errors.ILLEGAL_GENERATION);
}
