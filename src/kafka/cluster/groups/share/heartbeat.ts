import { isDeepStrictEqual } from 'node:util';
import type { RequestBody, ResponseDraft } from '../../../protocol/apis.js';
import { Errors } from '../../../protocol/error-codes.js';
import type { CoordinatorHost } from '../../coordinator-host.js';
import type { Caller } from '../../environment.js';
import { JOIN_EPOCH, LEAVE_EPOCH, topicNameSet } from '../consumer/member.js';
import { byTopicId, keysOf, type PartitionKey, topicIdOf } from '../consumer/partitions.js';
import { GroupError } from '../group-error.js';
import type { Shard } from '../shard.js';
import { beginInitializing, type Initialization, uninitialized } from './initialization.js';
import { removeMember, subscriptionHash } from './membership.js';
import { draftOrNew, publish, requireShareGroup } from './publish.js';
import { newMember, type ShareGroup, type ShareMember } from './share-group.js';
import { assignSimply } from './simple-assignor.js';
import { renewSession } from './timeouts.js';

/** Gives the answer, and what the share coordinator must be asked to initialize once that has been sent. */
export function shareHeartbeat(
  shard: Shard,
  request: RequestBody<'ShareGroupHeartbeat'>,
  caller: Caller,
): { response: ResponseDraft<'ShareGroupHeartbeat'>; initializations: Initialization[] } {
  const { host } = shard;
  const { groupId, memberId, memberEpoch, subscribedTopicNames } = request;
  if (memberEpoch === LEAVE_EPOCH) {
    removeMember(shard, groupId, memberId, `${memberId} left`);
    return { response: { memberId, memberEpoch }, initializations: [] };
  }

  const isJoining = memberEpoch === JOIN_EPOCH;
  const draft = isJoining ? draftOrNew(shard, groupId) : requireShareGroup(shard, groupId).copy();
  requireRoom(host, draft, memberId);
  const before = isJoining ? (draft.members.get(memberId) ?? newMember(memberId)) : draft.requireMember(memberId);
  if (!isJoining) requireEpoch(before, memberEpoch);

  const profile = {
    rackId: request.rackId ?? before.profile.rackId,
    clientId: caller.clientId,
    clientHost: caller.clientHost,
    subscribedTopicNames: topicNameSet(subscribedTopicNames ?? before.profile.subscribedTopicNames),
  };
  draft.put({ ...before, profile });
  const metadataHash = subscriptionHash(shard, draft);
  const hasNewSubscription = !isDeepStrictEqual(profile.subscribedTopicNames, before.profile.subscribedTopicNames);
  if (hasNewSubscription || metadataHash !== draft.metadataHash || hasUnassignedPartitions(draft)) draft.generation++;
  draft.metadataHash = metadataHash;
  updateTarget(host, draft);
  const { epoch, assigned } = reconcile(draft, draft.requireMember(memberId)).progress;

  const initializations = beginInitializing(host, draft, uninitialized(host, draft));
  publish(shard, draft, isJoining ? `${memberId} joined` : 'a subscription or a subscribed topic changed');
  shard.deadlines.heardFrom(groupId, memberId, caller);
  renewSession(shard, groupId, memberId);

  const tellsAssignment = subscribedTopicNames !== null || !isDeepStrictEqual(assigned, before.progress.assigned);
  const response = {
    memberId,
    memberEpoch: epoch,
    heartbeatIntervalMs: host.groupConfig(groupId).get('share.heartbeat.interval.ms'),
    assignment: tellsAssignment ? { topicPartitions: byTopicId(assigned) } : null,
  };
  return { response, initializations };
}

function requireRoom(host: CoordinatorHost, group: ShareGroup, memberId: string): void {
  const maxSize = host.config.get('group.share.max.size');
  if (group.members.size < maxSize || group.members.has(memberId)) return;
  throw new GroupError(Errors.GROUP_MAX_SIZE_REACHED, `The share group is full, with ${maxSize} members.`);
}

/** It may have missed the answer that moved its epoch. */
function requireEpoch({ progress }: ShareMember, epoch: number): void {
  if (epoch === progress.epoch || epoch === progress.previousEpoch) return;
  throw new GroupError(
    Errors.FENCED_MEMBER_EPOCH,
    `The member is at epoch ${progress.epoch}, not ${epoch}. It must rejoin.`,
  );
}

/** The initialized partitions of these topics, by topic id. */
function assignable({ topics }: ShareGroup, names: readonly string[]): Map<string, PartitionKey[]> {
  const wanted = new Set(names);
  const usable = [...topics].filter(
    ([, { topicName, initialized }]) => wanted.has(topicName) && initialized.length > 0,
  );
  return new Map(usable.map(([topicId, { initialized }]) => [topicId, keysOf([{ topicId, partitions: initialized }])]));
}

function hasUnassignedPartitions(group: ShareGroup): boolean {
  if (group.assignmentEpoch < group.generation) return false;
  const assigned = new Set(group.memberList().flatMap(({ target = [] }) => target));
  return [...assignable(group, group.subscribedTopicNames()).values()]
    .flat()
    .some((partition) => !assigned.has(partition));
}

/** Computes the target assignment of the group's epoch, unless there is one, or the last one is too recent. */
function updateTarget(host: CoordinatorHost, draft: ShareGroup): void {
  if (draft.assignmentEpoch >= draft.generation) return;
  const now = host.clock.now();
  const allowedAt = draft.assignmentTimestamp + host.groupConfig(draft.id).get('share.assignment.interval.ms');
  if (draft.assignmentTimestamp !== 0 && now < allowedAt) return;
  const members = draft.memberList();
  const targets = assignSimply(
    members.map(({ memberId, profile, target = [] }) => ({
      memberId,
      wanted: assignable(draft, profile.subscribedTopicNames),
      previous: target,
    })),
  );
  for (const member of members) draft.put({ ...member, target: targets.get(member.memberId)?.sort() });
  draft.assignmentEpoch = draft.generation;
  draft.assignmentTimestamp = now;
}

function reconcile(draft: ShareGroup, member: ShareMember): ShareMember {
  const { profile, progress, target = [] } = member;
  const wanted = assignable(draft, profile.subscribedTopicNames);
  const assigned = target.filter((partition) => wanted.has(topicIdOf(partition)));
  const previousEpoch = progress.epoch === draft.assignmentEpoch ? progress.previousEpoch : progress.epoch;
  return draft.put({ ...member, progress: { epoch: draft.assignmentEpoch, previousEpoch, assigned } });
}
