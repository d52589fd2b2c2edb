import type { MemberIdentity } from '../group.js';
import type { Shard } from '../shard.js';
import type { ConsumerGroup } from './consumer-group.js';
import { AWAY_EPOCH, holdings } from './member.js';
import { downgrade, mayDowngrade } from './migration.js';
import { publish } from './publish.js';
import { advanceEpoch, dropUnusedPatterns } from './subscriptions.js';

/** A static member that is only away keeps its assignment, and its session runs on. */
export function leave(shard: Shard, group: ConsumerGroup, leaver: MemberIdentity, epoch: number): void {
  const member = group.requireMember(leaver);
  if (epoch !== AWAY_EPOCH) {
    removeMembers(shard, group, [member.memberId], `${member.memberId} left`);
    return;
  }
  const draft = group.copy();
  const assigned = holdings(member.progress.assigned.keys(), 0);
  draft.put({ ...member, progress: { ...member.progress, epoch, assigned, revoking: new Map() } });
  publish(shard, draft);
}

export function removeMembers(shard: Shard, group: ConsumerGroup, memberIds: readonly string[], reason: string): void {
  const draft = group.copy();
  for (const memberId of memberIds) draft.members.delete(memberId);
  if (mayDowngrade(shard, draft)) {
    downgrade(shard, draft, reason);
    return;
  }
  dropUnusedPatterns(draft);
  advanceEpoch(shard.host, draft, true);
  publish(shard, draft, reason);
}
