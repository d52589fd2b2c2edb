import { Errors } from '../../../protocol/error-codes.js';
import { requireGroup } from '../admin.js';
import { GroupError } from '../group-error.js';
import type { ShardState } from '../replay.js';
import type { Shard } from '../shard.js';
import { recordsBetween } from './records.js';
import { ShareGroup } from './share-group.js';

export function requireShareGroup(state: ShardState, groupId: string): ShareGroup {
  const group = requireGroup(state, groupId);
  if (group instanceof ShareGroup) return group;
  throw new GroupError(Errors.GROUP_ID_NOT_FOUND, `Group ${groupId} is not a share group.`);
}

/** A copy of the group, or a new one. Unlike other kinds, it never takes the place of an empty group. */
export function draftOrNew(shard: Shard, groupId: string): ShareGroup {
  return shard.groups.has(groupId) ? requireShareGroup(shard, groupId).copy() : new ShareGroup(groupId);
}

/** Writes what `draft` has changed, and makes it the group. */
export function publish(shard: Shard, draft: ShareGroup, reason?: string): void {
  const before = shard.groups.has(draft.id) ? requireShareGroup(shard, draft.id) : undefined;
  shard.append(recordsBetween(draft.id, before, draft));
  shard.install(draft);
  if (draft.generation !== before?.generation) shard.announce(draft, reason);
}

/** As `publish`, for an operation in which Kafka writes the group's topics, whether they have changed or not. */
export function publishTopics(shard: Shard, draft: ShareGroup): void {
  draft.topicsNotedAt = shard.host.clock.now();
  publish(shard, draft);
}
