import { MEMBER_STATES } from '../consumer/member.js';
import type { StateRecord } from '../group.js';
import { groupKey, memberKey, recordType } from '../record-types.js';
import type { Holdings, StreamsMember } from './member.js';
import type { StreamsGroup } from './streams-group.js';
import { keysIn, listsOf } from './tasks.js';

/** A consumer group numbers the same states from 0. */
export const FIRST_STATE_NUMBER = 1;
export const STANDBY_COUNT_KEY = 'num.standby.replicas';

function ofGroup<Part>(partOf: (group: StreamsGroup) => Part) {
  return (group: StreamsGroup) => [['', partOf(group)] as const];
}

function ofMembers<Part>(partOf: (member: StreamsMember) => Part | undefined) {
  return (group: StreamsGroup) =>
    group.memberList().flatMap((member) => {
      const part = partOf(member);
      return part === undefined ? [] : [[member.memberId, part] as const];
    });
}

function withEpochs(held: Holdings) {
  const { activeTasks, standbyTasks } = listsOf(held.keys());
  const epochsOf = (ids: (typeof activeTasks)[number]) => keysIn('active', ids).map((task) => held.get(task) ?? 0);
  return { activeTasks: activeTasks.map((ids) => ({ ...ids, assignmentEpochs: epochsOf(ids) })), standbyTasks };
}

const PROFILES = recordType(
  ['StreamsGroupMemberMetadataKey', 'StreamsGroupMemberMetadataValue'],
  ofMembers(({ profile }) => profile),
  memberKey,
  (profile) => profile,
);
const TOPOLOGY = recordType(
  ['StreamsGroupTopologyKey', 'StreamsGroupTopologyValue'],
  ofGroup(({ topology }) => topology),
  groupKey,
  (topology) => topology,
);
const EPOCH = recordType(
  ['StreamsGroupMetadataKey', 'StreamsGroupMetadataValue'],
  ofGroup(({ generation: epoch, metadataHash, validatedTopologyEpoch, standbyCount }) => ({
    epoch,
    metadataHash,
    validatedTopologyEpoch,
    lastAssignmentConfigs: [{ key: STANDBY_COUNT_KEY, value: String(standbyCount) }],
  })),
  groupKey,
  (value) => value,
);
const TARGETS = recordType(
  ['StreamsGroupTargetAssignmentMemberKey', 'StreamsGroupTargetAssignmentMemberValue'],
  ofMembers(({ target }) => target),
  memberKey,
  (target) => listsOf(target),
);
const TARGET_EPOCH = recordType(
  ['StreamsGroupTargetAssignmentMetadataKey', 'StreamsGroupTargetAssignmentMetadataValue'],
  ofGroup(({ assignmentEpoch, assignmentTimestamp }) => ({ assignmentEpoch, assignmentTimestamp })),
  groupKey,
  (value) => value,
);
const PROGRESS = recordType(
  ['StreamsGroupCurrentMemberAssignmentKey', 'StreamsGroupCurrentMemberAssignmentValue'],
  ofMembers(({ progress }) => progress),
  memberKey,
  (progress) => {
    const revoking = withEpochs(progress.revoking);
    return {
      memberEpoch: progress.epoch,
      previousMemberEpoch: progress.previousEpoch,
      state: FIRST_STATE_NUMBER + MEMBER_STATES.indexOf(progress.state),
      ...withEpochs(progress.assigned),
      activeTasksPendingRevocation: revoking.activeTasks,
      standbyTasksPendingRevocation: revoking.standbyTasks,
    };
  },
);

/** The records that turn one state of a group into another, in Kafka's order. `undefined` is no group. */
export function recordsBetween(groupId: string, before?: StreamsGroup, after?: StreamsGroup): StateRecord[] {
  const [profiles, topology, epoch, targets, targetEpoch, progress] = [
    PROFILES.diff(groupId, before, after),
    TOPOLOGY.diff(groupId, before, after),
    EPOCH.diff(groupId, before, after),
    TARGETS.diff(groupId, before, after),
    TARGET_EPOCH.diff(groupId, before, after),
    PROGRESS.diff(groupId, before, after),
  ];
  return [
    ...[progress, targets, targetEpoch, profiles, epoch, topology].flatMap(({ removed }) => removed),
    ...[profiles, topology, epoch, targets, targetEpoch, progress].flatMap(({ written }) => written),
  ];
}
