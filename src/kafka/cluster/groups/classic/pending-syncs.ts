import type { ResponseDraft } from '../../../protocol/apis.js';
import type { Shard } from '../shard.js';
import type { ClassicGroup } from './classic-group.js';
import { answerSync, type ClassicMember, NO_BYTES } from './member.js';
import { removeMember, renewSession } from './sessions.js';

const SYNC_DEADLINE = 'sync';

/** Every member must ask for its assignment within the rebalance timeout, however many heartbeats it sends. */
export function awaitSyncs(shard: Shard, group: ClassicGroup): void {
  const { unsyncedMembers, rebalanceTimeoutMs: delayMs } = group;
  for (const memberId of group.members.keys()) unsyncedMembers.add(memberId);
  shard.deadlines.set(group.id, SYNC_DEADLINE, { kind: 'rebalance', delayMs, awaited: () => unsyncedMembers }, () => {
    const late = [...unsyncedMembers];
    for (const memberId of late) removeMember(shard, group, memberId);
    if (late.length > 0) group.rebalance(shard, `${late.join(', ')} did not sync in time`);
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
    releaseSync(shard, group, member, { errorCode });
  }
}

export function releaseSync(
  shard: Shard,
  group: ClassicGroup,
  member: ClassicMember,
  response: ResponseDraft<'SyncGroup'>,
): void {
  if (member.syncing) renewSession(shard, group, member);
  answerSync(member, response);
}
