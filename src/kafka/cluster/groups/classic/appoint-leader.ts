import { Errors } from '../../../protocol/error-codes.js';
import type { GroupCoordinator } from '../group-coordinator.js';
import { GroupError } from '../group-error.js';
import { ClassicGroup } from './classic-group.js';
import { rebalance } from './rebalance.js';

/** Starts a rebalance that this member leads, if it rejoins in time. Kafka has no such request. Returns an error code. */
export function appointLeader(coordinator: GroupCoordinator | undefined, groupId: string, memberId: string): number {
  if (!coordinator) return Errors.COORDINATOR_NOT_AVAILABLE;
  const outcome = coordinator.read(groupId, (shard) => {
    const group = shard.groups.get(groupId);
    if (!(group instanceof ClassicGroup) || !group.members.has(memberId))
      throw new GroupError(Errors.UNKNOWN_MEMBER_ID);
    group.leaderId = memberId;
    rebalance(shard, group, `the test made ${memberId} its leader`);
  });
  return outcome instanceof GroupError ? outcome.code : Errors.NONE;
}
