import type { RequestBody } from '../../../protocol/apis.js';
import { Errors } from '../../../protocol/error-codes.js';
import type { Origin } from '../group.js';
import type { Shard } from '../shard.js';
import type { ClassicGroup } from './classic-group.js';
import { answerJoin, answerSync, type ClassicMember, type JoinAnswer, termsOf } from './member.js';
import { joinResult, rebalance } from './rebalance.js';
import { classicGroupRecord } from './records.js';
import { removeMember, renewSession } from './sessions.js';

const SKIP_ASSIGNMENT_SINCE = 9;

/** A static member has restarted. It takes its predecessor's place under the new id in `request`. */
export function replaceStaticMember(
  shard: Shard,
  group: ClassicGroup,
  predecessor: ClassicMember,
  request: RequestBody<'JoinGroup'>,
  { caller, version }: Origin,
  answer: JoinAnswer,
): void {
  const { memberId } = request;
  const formerLeader = group.leaderId ?? '';
  shard.deadlines.heardFrom(group.id, memberId, caller);
  const member = succeed(shard, group, predecessor, memberId);
  member.terms = termsOf(request);
  member.joining = answer;
  if (group.state !== 'Stable' || group.electProtocol() !== group.protocolName) {
    rebalance(shard, group, `${memberId} replaced ${predecessor.memberId}`);
    return;
  }

  shard.store([classicGroupRecord(group)], (errorCode) => {
    if (!shard.holds(group) || group.members.get(memberId) !== member) return;
    const result = joinResult(group, member);
    if (errorCode !== Errors.NONE) {
      answerJoin(member, { ...result, errorCode, memberId: '', leader: formerLeader, members: [] });
      member.terms = predecessor.terms;
      succeed(shard, group, member, predecessor.memberId);
    } else if (version >= SKIP_ASSIGNMENT_SINCE) {
      answerJoin(member, { ...result, skipAssignment: memberId === group.leaderId });
    } else {
      // An older client cannot be told to skip the assignment, so it is not told that it leads.
      answerJoin(member, { ...result, leader: formerLeader, members: [] });
    }
  });
}

/** Fences a member, and gives its assignment and its leadership to one with another id. */
function succeed(shard: Shard, group: ClassicGroup, fenced: ClassicMember, memberId: string): ClassicMember {
  answerJoin(fenced, { errorCode: Errors.FENCED_INSTANCE_ID, memberId: fenced.memberId });
  answerSync(fenced, { errorCode: Errors.FENCED_INSTANCE_ID });
  const successor = { ...fenced, memberId, isNew: false };
  if (group.leaderId === fenced.memberId) group.leaderId = memberId;
  const owedSync = group.unsyncedMembers.has(fenced.memberId);
  removeMember(shard, group, fenced.memberId);
  // Kafka goes on waiting for the old id to sync, and rebalances when it does not.
  if (owedSync) group.unsyncedMembers.add(fenced.memberId);
  group.members.set(memberId, successor);
  renewSession(shard, group, successor);
  return successor;
}
