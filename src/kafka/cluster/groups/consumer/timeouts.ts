import { enforcedIn, waive } from '../duties.js';
import type { Shard } from '../shard.js';
import { AWAY_EPOCH, type ConsumerMember, isClassic } from './member.js';

export const demand = enforcedIn('consumer');

export function renewSession(
  shard: Shard,
  groupId: string,
  memberId: string,
  timeoutMs = shard.host.groupConfig(groupId).get('consumer.session.timeout.ms'),
): void {
  demand(shard, groupId, memberId, 'send a heartbeat', timeoutMs);
}

/** To be called when a member's progress has changed. */
export function watchRevocation(shard: Shard, groupId: string, member: ConsumerMember): void {
  const { memberId, progress, profile } = member;
  if (progress.state === 'revoking' && progress.epoch !== AWAY_EPOCH && !isClassic(member)) {
    demand(shard, groupId, memberId, 'revoke its partitions', profile.rebalanceTimeoutMs);
  } else {
    waive(shard, groupId, memberId, 'revoke its partitions');
  }
}
