import { isDeepStrictEqual } from 'node:util';
import type { RequestBody, ResponseDraft } from '../../../protocol/apis.js';
import { Errors } from '../../../protocol/error-codes.js';
import type { Caller } from '../../environment.js';
import { ClassicGroup } from '../classic/classic-group.js';
import { GroupError } from '../group-error.js';
import type { Shard } from '../shard.js';
import { ConsumerGroup } from './consumer-group.js';
import { enrol, requireRoom, resolvePatterns } from './enrol.js';
import { leave } from './leave.js';
import { AWAY_EPOCH, type ConsumerMember, isClassic, JOIN_EPOCH, type Profile, topicNameSet } from './member.js';
import { upgraded } from './migration.js';
import { byTopicId, keysOf, type PartitionKey } from './partitions.js';
import { publish, requireConsumerGroup } from './publish.js';
import { reconcile } from './reconcile.js';
import { msUntilNextLook, updateProfile } from './subscriptions.js';
import { updateTarget } from './target.js';
import { renewSession } from './timeouts.js';

type Heartbeat = RequestBody<'ConsumerGroupHeartbeat'>;

export function consumerHeartbeat(
  shard: Shard,
  request: Heartbeat,
  caller: Caller,
): ResponseDraft<'ConsumerGroupHeartbeat'> {
  const { host } = shard;
  const { groupId, memberEpoch } = request;
  const identity = { memberId: request.memberId, groupInstanceId: request.instanceId };
  if (memberEpoch < JOIN_EPOCH) {
    leave(shard, requireConsumerGroup(shard, groupId), identity, memberEpoch);
    return { memberId: request.memberId, memberEpoch };
  }

  const isJoining = memberEpoch === JOIN_EPOCH;
  const draft = draftOf(shard, groupId, isJoining);
  requireRoom(host, draft, request.memberId);
  const memberId = request.memberId || host.random.kafkaUuid();
  const owned = request.topicPartitions ? keysOf(request.topicPartitions) : undefined;
  if (isJoining) requireReleasedInstanceId(draft, request);
  const before = isJoining ? enrol(draft, { ...identity, memberId }) : draft.requireMember(identity);
  if (!isJoining) requireEpoch(before, memberEpoch, owned);

  // Asked first, since even a pattern that this heartbeat gives up makes its successor wait.
  const wasTooSoon = msUntilNextLook(host, draft) > 0;
  const hasNewSubscription = updateProfile(host, draft, before, profileAfter(before.profile, request, caller));
  updateTarget(host, draft);
  const { epoch, assigned } = reconcile(host, draft, memberId, { owned, hasNewSubscription }).progress;
  publish(shard, draft, isJoining ? `${memberId} joined` : 'a subscription or a subscribed topic changed');
  shard.deadlines.heardFrom(groupId, memberId, caller);
  renewSession(shard, groupId, memberId);
  if (!wasTooSoon || draft.patterns.size > 0) resolvePatterns(shard, draft, caller);

  const tellsAssignment = isJoining || isFull(request) || !isDeepStrictEqual(assigned, before.progress.assigned);
  return {
    memberId,
    memberEpoch: epoch,
    heartbeatIntervalMs: host.groupConfig(groupId).get('consumer.heartbeat.interval.ms'),
    assignment: tellsAssignment ? { topicPartitions: byTopicId(assigned.keys()) } : null,
  };
}

function draftOf(shard: Shard, groupId: string, isJoining: boolean): ConsumerGroup {
  const group = shard.groups.get(groupId);
  if (!group && !isJoining) throw new GroupError(Errors.GROUP_ID_NOT_FOUND, `Consumer group ${groupId} not found.`);
  if (!group) return new ConsumerGroup(groupId);
  if (isJoining && group instanceof ClassicGroup)
    return group.isEmpty ? new ConsumerGroup(groupId) : upgraded(shard, group);
  return requireConsumerGroup(shard, groupId).copy();
}

/** Unlike in a classic group, the newcomer is the one that is refused. */
function requireReleasedInstanceId(group: ConsumerGroup, { memberId, instanceId }: Heartbeat): void {
  const holder = group.staticMember(instanceId);
  if (!holder || isClassic(holder) || holder.progress.epoch === AWAY_EPOCH) return;
  const detail = `Static member ${memberId} cannot join: instance id ${instanceId} belongs to member ${holder.memberId}.`;
  throw new GroupError(Errors.UNRELEASED_INSTANCE_ID, detail);
}

function requireEpoch({ progress }: ConsumerMember, epoch: number, owned: readonly PartitionKey[] | undefined): void {
  if (epoch === progress.epoch) return;
  // It may have missed the answer that moved its epoch, which is harmless if it claims nothing that it has lost.
  const missedAnswer = epoch < progress.epoch && epoch === progress.previousEpoch;
  if (missedAnswer && owned?.every((partition) => progress.assigned.has(partition))) return;
  const detail = `The member is at epoch ${progress.epoch}, not ${epoch}. It must give up its partitions and rejoin.`;
  throw new GroupError(Errors.FENCED_MEMBER_EPOCH, detail);
}

/** A field that a heartbeat leaves out is unchanged. */
function profileAfter(profile: Profile, request: Heartbeat, { clientId, clientHost }: Caller): Profile {
  return {
    instanceId: request.instanceId ?? profile.instanceId,
    rackId: request.rackId ?? profile.rackId,
    clientId,
    clientHost,
    subscribedTopicNames: topicNameSet(request.subscribedTopicNames ?? profile.subscribedTopicNames),
    subscribedTopicRegex: request.subscribedTopicRegex ?? profile.subscribedTopicRegex,
    rebalanceTimeoutMs: request.rebalanceTimeoutMs === -1 ? profile.rebalanceTimeoutMs : request.rebalanceTimeoutMs,
    serverAssignor: request.serverAssignor ?? profile.serverAssignor,
    classicMemberMetadata: null,
  };
}

/** A client says everything again after an error, and is then told everything again. */
function isFull({
  rebalanceTimeoutMs,
  subscribedTopicNames,
  subscribedTopicRegex,
  topicPartitions,
}: Heartbeat): boolean {
  return (
    rebalanceTimeoutMs !== -1 && (subscribedTopicNames ?? subscribedTopicRegex) !== null && topicPartitions !== null
  );
}
