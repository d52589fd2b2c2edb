import { byTopicId } from '../consumer/partitions.js';
import type { StateRecord } from '../group.js';
import { groupKey, memberKey, recordType } from '../record-types.js';
import type { ShareGroup } from './share-group.js';

const PROFILES = recordType(
  ['ShareGroupMemberMetadataKey', 'ShareGroupMemberMetadataValue'],
  (group: ShareGroup) => group.memberList().map(({ memberId, profile }) => [memberId, profile] as const),
  memberKey,
  (profile) => profile,
);
const EPOCH = recordType(
  ['ShareGroupMetadataKey', 'ShareGroupMetadataValue'],
  ({ generation: epoch, metadataHash }: ShareGroup) => [['', { epoch, metadataHash }] as const],
  groupKey,
  (value) => value,
);
const TARGETS = recordType(
  ['ShareGroupTargetAssignmentMemberKey', 'ShareGroupTargetAssignmentMemberValue'],
  (group: ShareGroup) =>
    group.memberList().flatMap(({ memberId, target }) => (target ? [[memberId, target] as const] : [])),
  memberKey,
  (target) => ({ topicPartitions: byTopicId(target) }),
);
const TARGET_EPOCH = recordType(
  ['ShareGroupTargetAssignmentMetadataKey', 'ShareGroupTargetAssignmentMetadataValue'],
  ({ assignmentEpoch, assignmentTimestamp }: ShareGroup) => [['', { assignmentEpoch, assignmentTimestamp }] as const],
  groupKey,
  (value) => value,
);
const PROGRESS = recordType(
  ['ShareGroupCurrentMemberAssignmentKey', 'ShareGroupCurrentMemberAssignmentValue'],
  (group: ShareGroup) => group.memberList().map(({ memberId, progress }) => [memberId, progress] as const),
  memberKey,
  ({ epoch, previousEpoch, assigned }) => ({
    memberEpoch: epoch,
    previousMemberEpoch: previousEpoch,
    assignedPartitions: byTopicId(assigned),
  }),
);
const TOPICS = recordType(
  ['ShareGroupStatePartitionMetadataKey', 'ShareGroupStatePartitionMetadataValue'],
  ({ topics }: ShareGroup) => (topics.size > 0 ? [['', topics] as const] : []),
  groupKey,
  (topics) => {
    const all = Array.from(topics, ([topicId, topic]) => ({ topicId, ...topic }));
    return {
      initializingTopics: all.flatMap(({ initializing: partitions, ...topic }) =>
        partitions ? { ...topic, partitions } : [],
      ),
      initializedTopics: all.flatMap(({ initialized: partitions, ...topic }) =>
        partitions.length > 0 ? { ...topic, partitions } : [],
      ),
      deletingTopics: all.filter(({ isDeleting }) => isDeleting),
    };
  },
);

/** The records that turn one state of a group into another. `undefined` is no group. */
export function recordsBetween(groupId: string, before?: ShareGroup, after?: ShareGroup): StateRecord[] {
  const diffs = [EPOCH, PROFILES, TARGETS, TARGET_EPOCH, PROGRESS, TOPICS].map((type) =>
    type.diff(groupId, before, after),
  );
  return [...diffs.toReversed().flatMap(({ removed }) => removed), ...diffs.flatMap(({ written }) => written)];
}
