import { attempt, GroupError } from './group-error.js';
import type { Shard } from './shard.js';

const RETRY_MS = 500;

/** What a member can be removed for failing to do. The last two are for members that speak the classic protocol. */
const DUTIES = ['send a heartbeat', 'revoke its partitions', 'revoke its tasks', 'rejoin', 'sync'] as const;
type Duty = (typeof DUTIES)[number];

/** The kinds of group whose members have duties. */
export type EvictingKind = 'consumer' | 'share' | 'streams';

/** Makes the function that removes a member of one kind of group after `delayMs`, unless the duty is waived. */
export function enforcedIn(groupKind: EvictingKind) {
  return function demand(shard: Shard, groupId: string, memberId: string, duty: Duty, delayMs: number): void {
    const kind = duty === 'send a heartbeat' ? 'session' : 'rebalance';
    shard.deadlines.set(groupId, nameOf(memberId, duty), { kind, delayMs, awaited: () => [memberId] }, () => {
      const outcome = attempt(() => shard.evict(groupKind, groupId, memberId, `${memberId} did not ${duty} in time`));
      if (outcome instanceof GroupError) demand(shard, groupId, memberId, duty, RETRY_MS);
    });
  };
}

export function isDemanded(shard: Shard, groupId: string, memberId: string, duty: Duty): boolean {
  return shard.deadlines.has(groupId, nameOf(memberId, duty));
}

export function waive(shard: Shard, groupId: string, memberId: string, duty: Duty): void {
  shard.deadlines.cancel(groupId, nameOf(memberId, duty));
}

export function cancelTimeouts(shard: Shard, groupId: string, memberId: string): void {
  for (const duty of DUTIES) waive(shard, groupId, memberId, duty);
  shard.deadlines.forgetMember(groupId, memberId);
}

function nameOf(memberId: string, duty: Duty): string {
  return `${memberId} must ${duty}`;
}
