import { Errors } from '../../../protocol/error-codes.js';
import type { MemberIdentity } from '../group.js';
import { errorCodeOf, GroupError } from '../group-error.js';
import type { Shard } from '../shard.js';
import type { ClassicGroup } from './classic-group.js';
import { rebalance } from './rebalance.js';
import { removeMember } from './sessions.js';

/** Returns an error code for each of `leavers`. */
export function leave(shard: Shard, group: ClassicGroup, leavers: readonly MemberIdentity[]): number[] {
  const gone: string[] = [];
  const errorCodes = leavers.map((leaver) =>
    errorCodeOf(() => {
      const memberId = identify(group, leaver);
      removeMember(shard, group, memberId);
      gone.push(memberId);
    }),
  );
  if (gone.length > 0 && !group.isEmpty) rebalance(shard, group, `${gone.join(', ')} left`);
  return errorCodes;
}

function identify(group: ClassicGroup, leaver: MemberIdentity): string {
  const { memberId, groupInstanceId } = leaver;
  if (group.pendingMembers.has(memberId)) return memberId;
  if (memberId !== '' || groupInstanceId === null) return group.requireMember(leaver).memberId;
  // An administrator removes a static member by its instance id alone.
  const member = group.staticMember(groupInstanceId);
  if (!member) throw new GroupError(Errors.UNKNOWN_MEMBER_ID);
  return member.memberId;
}
