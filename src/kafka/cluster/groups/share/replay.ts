import { type Data, decodeRecordKey, decodeVersioned, type RecordKey } from '../../../protocol/data.js';
import { keysOf } from '../consumer/partitions.js';
import type { Group, StateRecord } from '../group.js';
import { newMember, ShareGroup } from './share-group.js';

const KEY_NAMES = [
  'ShareGroupMetadataKey',
  'ShareGroupMemberMetadataKey',
  'ShareGroupTargetAssignmentMetadataKey',
  'ShareGroupTargetAssignmentMemberKey',
  'ShareGroupCurrentMemberAssignmentKey',
  'ShareGroupStatePartitionMetadataKey',
] as const;

/** Applies the record, if it is a share group's. After compaction, any of them may be the group's first. */
export function replayShareRecord(groups: Map<string, Group>, record: StateRecord): void {
  const key = decodeRecordKey(KEY_NAMES, record.key);
  if (!key) return;
  const { groupId } = key.data;
  const known = groups.get(groupId);
  if (record.value) {
    const group = known instanceof ShareGroup ? known : new ShareGroup(groupId);
    groups.set(groupId, group);
    apply(group, key, record.value);
  } else if (known instanceof ShareGroup) {
    // The other tombstones always come with one of these.
    if (key.name === 'ShareGroupMetadataKey') groups.delete(groupId);
    if (key.name === 'ShareGroupMemberMetadataKey') known.members.delete(key.data.memberId);
    if (key.name === 'ShareGroupStatePartitionMetadataKey') known.topics.clear();
  }
}

function apply(group: ShareGroup, key: RecordKey<(typeof KEY_NAMES)[number]>, value: Buffer): void {
  const member = (memberId: string) => group.members.get(memberId) ?? newMember(memberId);
  switch (key.name) {
    case 'ShareGroupMetadataKey': {
      const { epoch, metadataHash } = decodeVersioned('ShareGroupMetadataValue', value).data;
      group.generation = epoch;
      group.metadataHash = metadataHash;
      break;
    }
    case 'ShareGroupTargetAssignmentMetadataKey': {
      const { data } = decodeVersioned('ShareGroupTargetAssignmentMetadataValue', value);
      group.assignmentEpoch = data.assignmentEpoch;
      group.assignmentTimestamp = data.assignmentTimestamp;
      break;
    }
    case 'ShareGroupStatePartitionMetadataKey':
      group.topics = readTopics(decodeVersioned('ShareGroupStatePartitionMetadataValue', value).data);
      break;
    case 'ShareGroupMemberMetadataKey':
      group.put({
        ...member(key.data.memberId),
        profile: decodeVersioned('ShareGroupMemberMetadataValue', value).data,
      });
      break;
    case 'ShareGroupTargetAssignmentMemberKey': {
      const { topicPartitions } = decodeVersioned('ShareGroupTargetAssignmentMemberValue', value).data;
      group.put({ ...member(key.data.memberId), target: keysOf(topicPartitions).sort() });
      break;
    }
    case 'ShareGroupCurrentMemberAssignmentKey': {
      const { data } = decodeVersioned('ShareGroupCurrentMemberAssignmentValue', value);
      const progress = {
        epoch: data.memberEpoch,
        previousEpoch: data.previousMemberEpoch,
        assigned: keysOf(data.assignedPartitions).sort(),
      };
      group.put({ ...member(key.data.memberId), progress });
      break;
    }
  }
}

function readTopics({
  initializingTopics,
  initializedTopics,
  deletingTopics,
}: Data<'ShareGroupStatePartitionMetadataValue'>): ShareGroup['topics'] {
  return new Map(
    [...initializingTopics, ...initializedTopics, ...deletingTopics].map(({ topicId, topicName }) => {
      const isIt = (topic: { topicId: string }) => topic.topicId === topicId;
      const initializing = initializingTopics.find(isIt)?.partitions;
      const initialized = initializedTopics.find(isIt)?.partitions ?? [];
      return [topicId, { topicName, initializing, initialized, isDeleting: deletingTopics.some(isIt) }];
    }),
  );
}
