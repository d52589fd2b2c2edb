import type { StateRecord } from '../group.js';
import { groupKey, memberKey, recordType } from '../record-types.js';
import type { ConsumerGroup } from './consumer-group.js';
import { type ConsumerMember, type Holdings, MEMBER_STATES } from './member.js';
import { byTopicId, partitionKey } from './partitions.js';

function ofMembers<Part>(partOf: (member: ConsumerMember) => Part | undefined) {
  return (group: ConsumerGroup) =>
    group.memberList().flatMap((member) => {
      const part = partOf(member);
      return part === undefined ? [] : [[member.memberId, part] as const];
    });
}

function withEpochs(held: Holdings) {
  return byTopicId(held.keys()).map(({ topicId, partitions }) => ({
    topicId,
    partitions,
    assignmentEpochs: partitions.map((partition) => held.get(partitionKey(topicId, partition)) ?? 0),
  }));
}

const PROFILES = recordType(
  ['ConsumerGroupMemberMetadataKey', 'ConsumerGroupMemberMetadataValue'],
  ofMembers(({ profile }) => profile),
  memberKey,
  (profile) => profile,
);
const PATTERNS = recordType(
  ['ConsumerGroupRegularExpressionKey', 'ConsumerGroupRegularExpressionValue'],
  ({ patterns }: ConsumerGroup) => patterns,
  (groupId, regularExpression) => ({ groupId, regularExpression }),
  (resolved) => resolved,
);
const EPOCH = recordType(
  ['ConsumerGroupMetadataKey', 'ConsumerGroupMetadataValue'],
  ({ generation: epoch, metadataHash }: ConsumerGroup) => [['', { epoch, metadataHash }] as const],
  groupKey,
  (value) => value,
);
const TARGETS = recordType(
  ['ConsumerGroupTargetAssignmentMemberKey', 'ConsumerGroupTargetAssignmentMemberValue'],
  ofMembers(({ target }) => target),
  memberKey,
  (target) => ({ topicPartitions: byTopicId(target) }),
);
const TARGET_EPOCH = recordType(
  ['ConsumerGroupTargetAssignmentMetadataKey', 'ConsumerGroupTargetAssignmentMetadataValue'],
  ({ assignmentEpoch, assignmentTimestamp }: ConsumerGroup) => [
    ['', { assignmentEpoch, assignmentTimestamp }] as const,
  ],
  groupKey,
  (value) => value,
);
const PROGRESS = recordType(
  ['ConsumerGroupCurrentMemberAssignmentKey', 'ConsumerGroupCurrentMemberAssignmentValue'],
  ofMembers(({ progress }) => progress),
  memberKey,
  (progress) => ({
    memberEpoch: progress.epoch,
    previousMemberEpoch: progress.previousEpoch,
    state: MEMBER_STATES.indexOf(progress.state),
    assignedPartitions: withEpochs(progress.assigned),
    partitionsPendingRevocation: withEpochs(progress.revoking),
  }),
);

/** The records that turn one state of a group into another, in Kafka's order. `undefined` is no group. */
export function recordsBetween(groupId: string, before?: ConsumerGroup, after?: ConsumerGroup): StateRecord[] {
  const [profiles, patterns, epoch, targets, targetEpoch, progress] = [
    PROFILES.diff(groupId, before, after),
    PATTERNS.diff(groupId, before, after),
    EPOCH.diff(groupId, before, after),
    TARGETS.diff(groupId, before, after),
    TARGET_EPOCH.diff(groupId, before, after),
    PROGRESS.diff(groupId, before, after),
  ];
  return [
    ...[progress, targets, targetEpoch, profiles, patterns, epoch].flatMap(({ removed }) => removed),
    ...[profiles, patterns, epoch, targets, targetEpoch, progress].flatMap(({ written }) => written),
  ];
}
