import { removeMembers } from './consumer/leave.js';
import { requireConsumerGroup } from './consumer/publish.js';
import type { EvictingKind } from './duties.js';
import type { Shard } from './shard.js';
import { removeMember as removeShareMember } from './share/membership.js';
import { removeMember as removeStreamsMember } from './streams/publish.js';

type Eviction = (shard: Shard, groupId: string, memberId: string, reason: string) => void;

/** How each kind of group removes a member whose time has run out. */
export const EVICTIONS: Record<EvictingKind, Eviction> = {
  consumer: (shard, groupId, memberId, reason) =>
    removeMembers(shard, requireConsumerGroup(shard, groupId), [memberId], reason),
  share: removeShareMember,
  streams: removeStreamsMember,
};
