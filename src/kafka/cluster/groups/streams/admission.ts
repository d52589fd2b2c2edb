import { isDeepStrictEqual } from 'node:util';
import type { RequestBody } from '../../../protocol/apis.js';
import { Errors } from '../../../protocol/error-codes.js';
import type { Caller } from '../../environment.js';
import { ClassicGroup } from '../classic/classic-group.js';
import { JOIN_EPOCH } from '../consumer/member.js';
import { GroupError } from '../group-error.js';
import type { Shard } from '../shard.js';
import { newMember, type Profile, type StreamsMember } from './member.js';
import { requireStreamsGroup } from './publish.js';
import { StreamsGroup } from './streams-group.js';
import { keysOf, type TaskLists } from './tasks.js';
import type { SizedSubtopology } from './topology/configure.js';
import { normalised, requireDistinct, sortedBy, type Topology } from './topology/topology.js';

// What a heartbeat must pass before it counts.

export type Heartbeat = RequestBody<'StreamsGroupHeartbeat'>;

/** Only a join has a topology. It may found the group, or take over an empty classic one with its offsets. */
export function draftOf(shard: Shard, { groupId, topology }: Heartbeat): StreamsGroup {
  const group = shard.groups.get(groupId);
  if (topology && (!group || (group instanceof ClassicGroup && group.isEmpty))) {
    return Object.assign(new StreamsGroup(groupId), { topology: normalised(topology) });
  }
  if (!group) throw new GroupError(Errors.GROUP_ID_NOT_FOUND, `Streams group ${groupId} not found.`);
  return requireStreamsGroup(shard, groupId).copy();
}

export function senderOf({ host }: Shard, group: StreamsGroup, request: Heartbeat): StreamsMember {
  const { memberId, memberEpoch } = request;
  if (memberEpoch !== JOIN_EPOCH) return requireEpoch(group.requireMember(memberId), memberEpoch, claimsOf(request));
  const maxSize = host.config.get('group.streams.max.size');
  // Unlike a consumer group, a full one does not even let its own members rejoin.
  if (group.members.size < maxSize) return group.members.get(memberId) ?? newMember(memberId);
  const detail = `The streams group has reached its maximum capacity of ${maxSize} members.`;
  throw new GroupError(Errors.GROUP_MAX_SIZE_REACHED, detail);
}

/** The tasks that a member says it has, if it says. */
export function claimsOf({ activeTasks, standbyTasks }: Heartbeat): TaskLists | undefined {
  return activeTasks && standbyTasks ? { activeTasks, standbyTasks } : undefined;
}

/** A field that a heartbeat leaves out is unchanged. */
export function profileAfter(profile: Profile, request: Heartbeat, { clientId, clientHost }: Caller): Profile {
  const clientTags = sortedBy(request.clientTags ?? profile.clientTags, ({ key }) => key);
  requireDistinct(clientTags.map(({ key }) => key));
  return {
    instanceId: null,
    rackId: request.rackId ?? profile.rackId,
    clientId,
    clientHost,
    rebalanceTimeoutMs: request.rebalanceTimeoutMs === -1 ? profile.rebalanceTimeoutMs : request.rebalanceTimeoutMs,
    topologyEpoch: request.topology?.epoch ?? profile.topologyEpoch,
    processId: request.processId ?? profile.processId,
    userEndpoint: request.userEndpoint ?? profile.userEndpoint,
    clientTags,
  };
}

/** A member with an older topology is let in, and is told that it is behind. */
export function requireSameTopology(group: StreamsGroup, offered: Topology): void {
  const topology = normalised(offered);
  if (topology.epoch < group.topology.epoch || isDeepStrictEqual(topology, group.topology)) return;
  throw new GroupError(Errors.INVALID_REQUEST, 'Topology updates are not supported yet.');
}

export function requireKnownTasks(subtopologies: readonly SizedSubtopology[], claims: TaskLists): void {
  const taskCounts = new Map(subtopologies.map(({ subtopologyId, taskCount }) => [subtopologyId, taskCount]));
  for (const { subtopologyId, partitions } of [...claims.activeTasks, ...claims.standbyTasks]) {
    const taskCount = taskCounts.get(subtopologyId);
    if (taskCount === undefined) {
      throw new GroupError(Errors.INVALID_REQUEST, `Subtopology ${subtopologyId} does not exist in the topology.`);
    }
    const stray = partitions.find((partition) => partition < 0 || partition >= taskCount);
    if (stray === undefined) continue;
    const detail = `Task ${stray} for subtopology ${subtopologyId} is invalid: it has ${taskCount} tasks.`;
    throw new GroupError(Errors.INVALID_REQUEST, detail);
  }
}

function requireEpoch(member: StreamsMember, epoch: number, claims: TaskLists | undefined): StreamsMember {
  const { progress } = member;
  if (epoch === progress.epoch) return member;
  // It may have missed the answer that moved its epoch, which is harmless if it claims nothing that it has lost.
  const missedAnswer = epoch < progress.epoch && epoch === progress.previousEpoch;
  if (missedAnswer && claims && keysOf(claims).every((task) => progress.assigned.has(task))) return member;
  const detail = `The member is at epoch ${progress.epoch}, not ${epoch}. It must give up its tasks and rejoin.`;
  throw new GroupError(Errors.FENCED_MEMBER_EPOCH, detail);
}
