import { isDeepStrictEqual } from 'node:util';
import { Errors } from '../../../protocol/error-codes.js';
import { requireGroup } from '../admin.js';
import { cancelTimeouts } from '../duties.js';
import { GroupError } from '../group-error.js';
import type { ShardState } from '../replay.js';
import type { Shard } from '../shard.js';
import { recordsBetween } from './records.js';
import { StreamsGroup } from './streams-group.js';
import { watchRevocation } from './timeouts.js';

export function requireStreamsGroup(state: ShardState, groupId: string): StreamsGroup {
  const group = requireGroup(state, groupId);
  if (group instanceof StreamsGroup) return group;
  throw new GroupError(Errors.GROUP_ID_NOT_FOUND, `Group ${groupId} is not a streams group.`);
}

/** Writes what `draft` has changed, and makes it the group. It may replace an empty one of another kind. */
export function publish(shard: Shard, draft: StreamsGroup, reason?: string): void {
  const current = shard.groups.get(draft.id);
  const before = current instanceof StreamsGroup ? current : undefined;
  const records = [...((before ? [] : current?.tombstones()) ?? []), ...recordsBetween(draft.id, before, draft)];
  if (records.length === 0) return;
  shard.append(records);
  shard.install(draft);

  for (const member of draft.members.values()) {
    if (member.progress !== before?.members.get(member.memberId)?.progress) watchRevocation(shard, draft.id, member);
  }
  for (const memberId of draft.memory.endpoints.keys()) {
    const [was, is] = [before, draft].map((group) => group?.members.get(memberId));
    const isSame = isDeepStrictEqual([was?.profile, was?.progress], [is?.profile, is?.progress]);
    if (!isSame) draft.memory.endpoints.delete(memberId);
  }
  const isNewEpoch = draft.generation !== before?.generation;
  if (isNewEpoch || draft.state !== before?.state) shard.announce(draft, isNewEpoch ? reason : undefined);
}

export function removeMember(shard: Shard, groupId: string, memberId: string, reason: string): void {
  const draft = requireStreamsGroup(shard, groupId).copy();
  draft.members.delete(draft.requireMember(memberId).memberId);
  draft.generation++;
  publish(shard, draft, reason);
  cancelTimeouts(shard, groupId, memberId);
  if (draft.isEmpty) draft.memory.shutdownRequestedBy = undefined;
}
