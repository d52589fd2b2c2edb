import { cancelTimeouts } from '../duties.js';
import { metadataHashOf } from '../metadata-hash.js';
import type { Shard } from '../shard.js';
import { publish, requireShareGroup } from './publish.js';
import type { ShareGroup } from './share-group.js';

export function subscriptionHash({ host }: Shard, group: ShareGroup): number {
  return metadataHashOf(group.subscribedTopicNames().flatMap((name) => host.topic(name) ?? []));
}

/** Its records stay locked: those are between it and the partitions' leaders. */
export function removeMember(shard: Shard, groupId: string, memberId: string, reason: string): void {
  const draft = requireShareGroup(shard, groupId).copy();
  draft.members.delete(draft.requireMember(memberId).memberId);
  draft.generation++;
  draft.metadataHash = subscriptionHash(shard, draft);
  publish(shard, draft, reason);
  cancelTimeouts(shard, groupId, memberId);
}
