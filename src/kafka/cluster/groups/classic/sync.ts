import type { RequestBody, ResponseDraft } from '../../../protocol/apis.js';
import { Errors } from '../../../protocol/error-codes.js';
import type { Caller } from '../../environment.js';
import { GroupError } from '../group-error.js';
import type { Shard } from '../shard.js';
import type { ClassicGroup } from './classic-group.js';
import { answerSync, type ClassicMember, NO_BYTES, type SyncAnswer } from './member.js';
import { enterState, rebalance } from './rebalance.js';
import { classicGroupRecord } from './records.js';
import { removeMember, renewSession } from './sessions.js';

const SYNC_DEADLINE = 'sync';

type SyncRequest = RequestBody<'SyncGroup'>;

export function sync(
  shard: Shard,
  group: ClassicGroup,
  request: SyncRequest,
  caller: Caller,
  answer: SyncAnswer,
): void {
  const member = group.requireMember(request, request.generationId);
  const differs = (stated: string | null, actual: string | null) =>
    stated !== null && actual !== null && stated !== actual;
  if (differs(request.protocolType, group.protocolType) || differs(request.protocolName, group.protocolName)) {
    throw new GroupError(Errors.INCONSISTENT_GROUP_PROTOCOL);
  }
  if (group.state === 'PreparingRebalance') throw new GroupError(Errors.REBALANCE_IN_PROGRESS);

  shard.deadlines.heardFrom(group.id, member.memberId, caller);
  group.unsyncedMembers.delete(member.memberId);
  if (group.unsyncedMembers.size === 0) stopAwaitingSyncs(shard, group);
  if (group.state === 'Stable') {
    answer(syncResult(group, member));
    return;
  }
  member.syncing = answer;
  if (member.memberId === group.leaderId) storeAssignment(shard, group, request);
}

/** Every member must ask for its assignment within the rebalance timeout, however many heartbeats it sends. */
export function awaitSyncs(shard: Shard, group: ClassicGroup): void {
  const { unsyncedMembers, rebalanceTimeoutMs: delayMs } = group;
  for (const memberId of group.members.keys()) unsyncedMembers.add(memberId);
  shard.deadlines.set(group.id, SYNC_DEADLINE, { kind: 'rebalance', delayMs, awaited: () => unsyncedMembers }, () => {
    const late = [...unsyncedMembers];
    for (const memberId of late) removeMember(shard, group, memberId);
    if (late.length > 0) rebalance(shard, group, `${late.join(', ')} did not sync in time`);
  });
}

export function stopAwaitingSyncs(shard: Shard, group: ClassicGroup): void {
  group.unsyncedMembers.clear();
  shard.deadlines.cancel(group.id, SYNC_DEADLINE);
}

/** Gives up on the assignment of this generation. */
export function failSyncs(shard: Shard, group: ClassicGroup, errorCode: number): void {
  for (const member of group.members.values()) {
    member.assignment = NO_BYTES;
    release(shard, group, member, { errorCode });
  }
}

function storeAssignment(shard: Shard, group: ClassicGroup, { assignments, generationId }: SyncRequest): void {
  // Copied, so that the group does not keep the whole request alive.
  const byMember = new Map(assignments.map(({ memberId, assignment }) => [memberId, Buffer.from(assignment)]));
  const assignmentOf = ({ memberId }: ClassicMember): Buffer => byMember.get(memberId) ?? NO_BYTES;
  shard.store([classicGroupRecord(group, assignmentOf)], (errorCode) => {
    if (!shard.holds(group) || group.state !== 'CompletingRebalance' || group.generation !== generationId) return;
    if (errorCode !== Errors.NONE) {
      failSyncs(shard, group, errorCode);
      rebalance(shard, group, 'its assignment could not be stored');
      return;
    }
    for (const member of group.members.values()) member.assignment = assignmentOf(member);
    enterState(shard, group, 'Stable');
    for (const member of group.members.values()) release(shard, group, member, syncResult(group, member));
  });
}

function release(shard: Shard, group: ClassicGroup, member: ClassicMember, response: ResponseDraft<'SyncGroup'>): void {
  if (member.syncing) renewSession(shard, group, member);
  answerSync(member, response);
}

function syncResult({ protocolType, protocolName }: ClassicGroup, member: ClassicMember): ResponseDraft<'SyncGroup'> {
  return { protocolType, protocolName, assignment: member.assignment };
}
