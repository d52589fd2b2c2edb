import { enforcedIn } from '../duties.js';
import type { Shard } from '../shard.js';

const demand = enforcedIn('share');

export function renewSession(shard: Shard, groupId: string, memberId: string): void {
  const timeoutMs = shard.host.groupConfig(groupId).get('share.session.timeout.ms');
  demand(shard, groupId, memberId, 'send a heartbeat', timeoutMs);
}
