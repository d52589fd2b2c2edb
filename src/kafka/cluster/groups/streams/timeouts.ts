import { enforcedIn, waive } from '../duties.js';
import type { Shard } from '../shard.js';
import type { StreamsMember } from './member.js';

const demand = enforcedIn('streams');

export function renewSession(shard: Shard, groupId: string, memberId: string): void {
  const timeoutMs = shard.host.groupConfig(groupId).get('streams.session.timeout.ms');
  demand(shard, groupId, memberId, 'send a heartbeat', timeoutMs);
}

/** To be called when a member's progress has changed. */
export function watchRevocation(shard: Shard, groupId: string, { memberId, progress, profile }: StreamsMember): void {
  if (progress.state === 'revoking') demand(shard, groupId, memberId, 'revoke its tasks', profile.rebalanceTimeoutMs);
  else waive(shard, groupId, memberId, 'revoke its tasks');
}
