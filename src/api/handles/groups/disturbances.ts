import { KafkaDoubleError, UnsupportedOnTargetError } from '../../../base/errors.js';
import { Errors } from '../../../kafka/protocol/error-codes.js';
import type { Context } from '../context.js';
import { accepted, NotFoundError } from '../errors.js';
import { requireTopic } from '../topics/metadata.js';
import { moveLeader } from '../topics/move-leader.js';
import { coordinatorOf, OFFSETS_TOPIC, offsetsPartitionOf } from './coordinator.js';
import { findGroup, type GroupState, requireGroup } from './group-state.js';
import { visitShareGroup } from './share-groups.js';
import { visitStreamsGroup } from './streams-groups.js';

const JOINING_EPOCH = 0;
const LEAVING_EPOCH = -1;
/** Within the limits that brokers have by default. */
const VISITOR_TIMEOUT_MS = 10_000;
/** Two of Kafka's default heartbeat intervals: one in which the assignment is made, and one to hear of it. */
const REVOCATION_MS = 11_000;

/** Kafka has no request for this, so a member joins and leaves. */
export async function rebalance(context: Context, id: string): Promise<void> {
  const { admin } = context;
  const description = `the group "${id}" to start a rebalance`;
  const group = await admin.until(description, async () => {
    const found = await requireGroup(context, id);
    // Only a stable group tells its protocol. One that is preparing a rebalance needs no visitor.
    return found.state !== 'CompletingRebalance' && found;
  });
  if (group === false || group.state === 'PreparingRebalance') return;
  if (group.members.length === 0) {
    throw new KafkaDoubleError(`The group "${id}" has no members to rebalance. Await group.ready() first.`);
  }
  const visitor = await admin.change(description, async () => {
    if (group.isShare) return visitShareGroup(context, await requireGroup(context, id));
    return group.isStreams ? visitStreamsGroup(context, id, VISITOR_TIMEOUT_MS) : visit(context, group);
  });
  await admin.until(description, async () =>
    (await requireGroup(context, id)).members.some((one) => one.id === visitor),
  );
  // A KIP-848 member would never hear of a visitor that left before its next heartbeat.
  const held = partitionsHeld(group, visitor);
  if (!group.classic && !group.isShare && !group.isStreams && held > group.members.length) {
    const hasRevoked = async () => partitionsHeld(await requireGroup(context, id), visitor) < held;
    await admin.within(REVOCATION_MS, description, hasRevoked);
  }
  await expire(context, id, visitor);
}

function partitionsHeld({ members }: GroupState, visitor: string): number {
  return members.flatMap(({ id, assignment }) => (id === visitor ? [] : Object.values(assignment).flat())).length;
}

async function visit(context: Context, { id: groupId, classic, members }: GroupState): Promise<string> {
  const { admin, runtime } = context;
  const coordinator = await coordinatorOf(admin, 'group', groupId);
  const action = `have a member visit the group "${groupId}", to rebalance it`;
  if (!classic) {
    const memberId = runtime.random.kafkaUuid();
    const answer = await runtime.call(coordinator, 'ConsumerGroupHeartbeat', {
      groupId,
      memberId,
      memberEpoch: JOINING_EPOCH,
      rebalanceTimeoutMs: VISITOR_TIMEOUT_MS,
      subscribedTopicNames: [
        ...new Set(members.flatMap(({ subscription, assignment }) => [...subscription, ...Object.keys(assignment)])),
      ],
      topicPartitions: [],
    });
    accepted(answer, action);
    return memberId;
  }
  const request = {
    groupId,
    // One that the coordinator is known to allow.
    sessionTimeoutMs: context.members.member(groupId, members[0]?.id ?? '')?.sessionTimeoutMs ?? VISITOR_TIMEOUT_MS,
    rebalanceTimeoutMs: VISITOR_TIMEOUT_MS,
    protocolType: classic.protocolType,
    protocols: [{ name: classic.protocol, metadata: classic.metadata }],
  };
  const answer = await runtime.call(coordinator, 'JoinGroup', request);
  if (answer.errorCode !== Errors.MEMBER_ID_REQUIRED) return accepted(answer, action).memberId;
  // This is answered only when the visitor has been removed again, or the cluster has stopped.
  runtime.call(coordinator, 'JoinGroup', { ...request, memberId: answer.memberId }).catch(() => {});
  return answer.memberId;
}

export async function rebalanceUnder(context: Context, groupId: string, leader: string): Promise<void> {
  const { target } = context.runtime;
  const { appointGroupLeader } = target;
  if (!appointGroupLeader) {
    const reason = 'Kafka has no request for it. The member that joins an empty group first leads it.';
    throw new UnsupportedOnTargetError('rebalance({ leader })', target.kind, reason);
  }
  const action = `make ${leader} the leader of the group "${groupId}"`;
  await context.admin.change(`the coordinator to ${action}`, async () => {
    const { coordinator, classic, members } = await requireGroup(context, groupId);
    if (!classic) throw new KafkaDoubleError(`Cannot ${action}: only a classic group has a leader.`);
    if (!members.some(({ id }) => id === leader)) throw noSuchMember(groupId, leader, members);
    accepted({ errorCode: appointGroupLeader(coordinator, groupId, leader) }, action);
  });
}

function noSuchMember(groupId: string, memberId: string, members: GroupState['members']): NotFoundError {
  const present = members.length === 0 ? 'It has none' : `It has ${members.map(({ id }) => id).join(', ')}`;
  return new NotFoundError(`The group "${groupId}" has no member "${memberId}". ${present}.`);
}

export async function expire(context: Context, groupId: string, memberId: string): Promise<void> {
  const { admin, runtime } = context;
  const action = `remove ${memberId} from the group "${groupId}"`;
  let wasMember = false;
  await admin.change(`the coordinator to ${action}`, async () => {
    const { coordinator, classic, isShare, isStreams, members } = await requireGroup(context, groupId);
    const member = members.find(({ id }) => id === memberId);
    if (!member) {
      if (wasMember) return;
      throw noSuchMember(groupId, memberId, members);
    }
    wasMember = true;
    if (classic) {
      const request = { groupId, members: [{ memberId, groupInstanceId: member.instanceId }] };
      accepted(accepted(await runtime.call(coordinator, 'LeaveGroup', request), action).members[0], action);
    } else if (isShare) {
      const request = { groupId, memberId, memberEpoch: LEAVING_EPOCH };
      accepted(await runtime.call(coordinator, 'ShareGroupHeartbeat', request), action);
    } else {
      const request = { groupId, memberId, instanceId: member.instanceId, memberEpoch: LEAVING_EPOCH };
      const api = isStreams ? 'StreamsGroupHeartbeat' : 'ConsumerGroupHeartbeat';
      accepted(await runtime.call(coordinator, api, request), action);
    }
  });
}

export async function moveCoordinator(context: Context, id: string, to: number | undefined): Promise<void> {
  const { admin } = context;
  const description = `a coordinator for the group "${id}"`;
  const { partitions } = await admin.change(description, async () => {
    await coordinatorOf(admin, 'group', id);
    return requireTopic(admin, OFFSETS_TOPIC);
  });
  // Kafka's new coordinator reads as of the high watermark that it knew while loading, at worst until the next write.
  const awaitsHighWatermark = !admin.onDouble;
  await moveLeader(admin, OFFSETS_TOPIC, offsetsPartitionOf(id, partitions.length), to, { awaitsHighWatermark });
  // The double loads at once, unless a test holds or delays that in order to see it.
  if (!admin.onDouble) await admin.read(description, () => findGroup(context, id));
}
