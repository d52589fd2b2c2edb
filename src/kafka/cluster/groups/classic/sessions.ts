import type { RequestBody } from '../../../protocol/apis.js';
import { Errors } from '../../../protocol/error-codes.js';
import type { Caller } from '../../environment.js';
import type { Shard } from '../shard.js';
import type { ClassicGroup } from './classic-group.js';
import { answerJoin, type ClassicMember } from './member.js';

/** Returns the error code to answer with. */
export function heartbeat(
  shard: Shard,
  group: ClassicGroup,
  request: RequestBody<'Heartbeat'>,
  caller: Caller,
): number {
  const member = group.requireMember(request, request.generationId);
  shard.deadlines.heardFrom(group.id, member.memberId, caller);
  renewSession(shard, group, member);
  return group.state === 'PreparingRebalance' ? Errors.REBALANCE_IN_PROGRESS : Errors.NONE;
}

export function renewSession(
  shard: Shard,
  group: ClassicGroup,
  member: ClassicMember,
  timeoutMs = member.terms.sessionTimeoutMs,
): void {
  setSession(shard, group, member.memberId, timeoutMs, () => {
    // One that waits for an answer cannot send heartbeats. Its session starts again with that answer.
    if (!member.isNew && (member.joining || member.syncing)) return;
    removeMember(shard, group, member.memberId);
    group.rebalance(shard, `the session of ${member.memberId} expired`);
  });
}

/** Takes a member, or a reserved id, out of the group. The caller starts the rebalance. */
export function removeMember(shard: Shard, group: ClassicGroup, memberId: string): void {
  const member = group.members.get(memberId);
  if (member) answerJoin(member, { errorCode: Errors.UNKNOWN_MEMBER_ID });
  group.members.delete(memberId);
  group.pendingMembers.delete(memberId);
  group.unsyncedMembers.delete(memberId);
  if (group.leaderId === memberId) group.leaderId = group.memberList()[0]?.memberId ?? null;
  shard.deadlines.cancel(group.id, sessionOf(memberId));
  shard.deadlines.forgetMember(group.id, memberId);
}

export function setSession(
  shard: Shard,
  group: ClassicGroup,
  memberId: string,
  delayMs: number,
  expire: () => void,
): void {
  shard.deadlines.set(group.id, sessionOf(memberId), { kind: 'session', delayMs, awaited: () => [memberId] }, expire);
}

function sessionOf(memberId: string): string {
  return `session of ${memberId}`;
}
