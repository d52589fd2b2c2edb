import { Errors } from '../../../protocol/error-codes.js';
import { requireGroup } from '../admin.js';
import { cancelTimeouts } from '../duties.js';
import { GroupError } from '../group-error.js';
import type { ShardState } from '../replay.js';
import type { Shard } from '../shard.js';
import { ConsumerGroup } from './consumer-group.js';
import { recordsBetween } from './records.js';
import { renewSession, watchRevocation } from './timeouts.js';

export function requireConsumerGroup(state: ShardState, groupId: string): ConsumerGroup {
  const group = requireGroup(state, groupId);
  if (group instanceof ConsumerGroup) return group;
  throw new GroupError(Errors.GROUP_ID_NOT_FOUND, `Group ${groupId} is not a consumer group.`);
}

/** Writes what `draft` has changed, and makes it the group. It may replace one of another kind. */
export function publish(shard: Shard, draft: ConsumerGroup, reason?: string): void {
  const current = shard.groups.get(draft.id);
  const before = current instanceof ConsumerGroup ? current : undefined;
  const replaced = before ? undefined : current;
  const records = [...(replaced?.tombstones() ?? []), ...recordsBetween(draft.id, before, draft)];
  if (records.length === 0) return;
  shard.append(records);
  shard.install(draft);

  for (const memberId of current?.members.keys() ?? []) {
    if (!draft.members.has(memberId)) cancelTimeouts(shard, draft.id, memberId);
  }
  for (const member of draft.members.values()) {
    const { memberId, profile, progress } = member;
    if (replaced) renewSession(shard, draft.id, memberId, profile.classicMemberMetadata?.sessionTimeoutMs);
    if (progress !== before?.members.get(memberId)?.progress) watchRevocation(shard, draft.id, member);
  }
  const isNewEpoch = draft.generation !== before?.generation;
  if (isNewEpoch || draft.state !== before?.state) shard.announce(draft, isNewEpoch ? reason : undefined);
}
