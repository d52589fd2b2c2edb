import type { RequestBody, ResponseDraft } from '../../../protocol/apis.js';
import { Errors } from '../../../protocol/error-codes.js';
import type { Caller } from '../../environment.js';
import { GroupError } from '../group-error.js';
import type { Shard } from '../shard.js';
import type { ClassicGroup } from './classic-group.js';
import { type ClassicMember, NO_BYTES, type SyncAnswer } from './member.js';
import { failSyncs, releaseSync, stopAwaitingSyncs } from './pending-syncs.js';
import { enterState, rebalance } from './rebalance.js';
import { classicGroupRecord } from './records.js';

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
    for (const member of group.members.values()) releaseSync(shard, group, member, syncResult(group, member));
  });
}

function syncResult({ protocolType, protocolName }: ClassicGroup, member: ClassicMember): ResponseDraft<'SyncGroup'> {
  return { protocolType, protocolName, assignment: member.assignment };
}
