import type { RequestBody } from '../../../protocol/apis.js';
import { Errors } from '../../../protocol/error-codes.js';
import type { Origin } from '../group.js';
import { attempt, GroupError } from '../group-error.js';
import type { Shard } from '../shard.js';
import { ClassicGroup } from './classic-group.js';
import { type ClassicMember, type JoinAnswer, NO_BYTES, sameProtocols, termsOf } from './member.js';
import { joinResult, rebalance, reserveMemberId } from './rebalance.js';
import { classicGroupRecord } from './records.js';
import { removeMember, renewSession } from './sessions.js';
import { replaceStaticMember } from './static-members.js';

/** A member id that fits in no answer would make its group useless to the other members too. */
const LONGEST_ID_PREFIX = 10_000;

/** From this version on, a new member must first fetch an id, so that a client that retries leaves no ghosts. */
export const MEMBER_ID_REQUIRED_SINCE = 4;
/** How long a new member may wait in its first JoinGroup. Kafka has no setting for it. */
const NEW_MEMBER_TIMEOUT_MS = 5 * 60_000;

type JoinRequest = RequestBody<'JoinGroup'>;

/** It replaces an empty group of another kind. */
export function createClassicGroup(shard: Shard, groupId: string): ClassicGroup {
  const group = new ClassicGroup(groupId, shard.host.clock.now());
  shard.append([...(shard.groups.get(groupId)?.tombstones() ?? []), classicGroupRecord(group)]);
  shard.install(group);
  shard.announce(group);
  return group;
}

export function join(
  shard: Shard,
  group: ClassicGroup,
  request: JoinRequest,
  origin: Origin,
  answer: JoinAnswer,
): void {
  const { memberId } = request;
  if (!hasRoomFor(group, memberId, shard.host.config.get('group.max.size'))) {
    removeMember(shard, group, memberId);
    answer({ errorCode: Errors.GROUP_MAX_SIZE_REACHED });
  } else if (!group.accepts(request.protocolType, request.protocols)) {
    answer({ errorCode: Errors.INCONSISTENT_GROUP_PROTOCOL, memberId });
  } else if (memberId === '') {
    joinWithoutId(shard, group, request, origin, answer);
  } else if (group.pendingMembers.has(memberId)) {
    if (request.groupInstanceId !== null) throw new GroupError(Errors.UNKNOWN_SERVER_ERROR);
    addMember(shard, group, request, origin, answer);
  } else {
    rejoin(shard, group, request, origin, answer);
  }
}

/** During a rebalance only those who have rejoined count, so the slowest are the ones left out. */
function hasRoomFor(group: ClassicGroup, memberId: string, maxSize: number): boolean {
  const counted = group.memberList().filter(({ joining }) => joining || group.state !== 'PreparingRebalance');
  return counted.length < maxSize || counted.some((member) => member.memberId === memberId);
}

function joinWithoutId(
  shard: Shard,
  group: ClassicGroup,
  request: JoinRequest,
  origin: Origin,
  answer: JoinAnswer,
): void {
  const { groupInstanceId } = request;
  const memberId = `${(groupInstanceId ?? origin.caller.clientId).slice(0, LONGEST_ID_PREFIX)}-${shard.host.random.javaUuid()}`;
  const predecessor = groupInstanceId === null ? undefined : group.staticMember(groupInstanceId);
  if (predecessor) {
    replaceStaticMember(shard, group, predecessor, { ...request, memberId }, origin, answer);
  } else if (groupInstanceId === null && origin.version >= MEMBER_ID_REQUIRED_SINCE) {
    shard.deadlines.heardFrom(group.id, memberId, origin.caller);
    reserveMemberId(shard, group, memberId, request.sessionTimeoutMs);
    answer({ errorCode: Errors.MEMBER_ID_REQUIRED, memberId });
  } else {
    addMember(shard, group, { ...request, memberId }, origin, answer);
  }
}

function addMember(
  shard: Shard,
  group: ClassicGroup,
  request: JoinRequest,
  { caller }: Origin,
  answer: JoinAnswer,
): void {
  const { memberId, groupInstanceId } = request;
  const member: ClassicMember = {
    memberId,
    groupInstanceId,
    clientId: caller.clientId,
    clientHost: caller.clientHost,
    terms: termsOf(request),
    assignment: NO_BYTES,
    isNew: true,
    joining: answer,
  };
  group.protocolType = request.protocolType;
  group.leaderId ??= memberId;
  group.members.set(memberId, member);
  group.pendingMembers.delete(memberId);
  if (group.gathering) group.gathering.sawNewMember = true;
  shard.deadlines.heardFrom(group.id, memberId, caller);
  renewSession(shard, group, member, NEW_MEMBER_TIMEOUT_MS);
  rebalance(shard, group, `${memberId} joined`);
}

function rejoin(shard: Shard, group: ClassicGroup, request: JoinRequest, { caller }: Origin, answer: JoinAnswer): void {
  const { memberId } = request;
  const member = attempt(() => group.requireMember(request));
  if (member instanceof GroupError) {
    answer({ errorCode: member.code, memberId });
    return;
  }
  shard.deadlines.heardFrom(group.id, memberId, caller);
  const unchanged = sameProtocols(member.terms.protocols, request.protocols);
  // Rejoining a stable group is how its leader asks for a new assignment. Anyone else has merely missed an answer.
  const asksForRebalance = group.state === 'Stable' && memberId === group.leaderId;
  if (unchanged && !asksForRebalance && group.state !== 'PreparingRebalance') {
    answer(joinResult(group, member));
    return;
  }
  member.terms = termsOf(request);
  member.joining = answer;
  rebalance(shard, group, unchanged ? `its leader ${memberId} rejoined` : `${memberId} changed its metadata`);
}
