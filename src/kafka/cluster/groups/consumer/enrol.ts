import { Errors } from '../../../protocol/error-codes.js';
import type { CoordinatorHost } from '../../coordinator-host.js';
import type { Caller } from '../../environment.js';
import type { MemberIdentity } from '../group.js';
import { attempt, GroupError } from '../group-error.js';
import type { Shard } from '../shard.js';
import type { ConsumerGroup } from './consumer-group.js';
import { type ConsumerMember, JOIN_EPOCH, newMember } from './member.js';
import { publish } from './publish.js';
import { hasOtherMatches, msUntilNextLook, withPatternsResolved } from './subscriptions.js';

// The steps that a member's request takes in either protocol.

const NEXT_LOOK = 'next look at patterns';

export function requireRoom(host: CoordinatorHost, group: ConsumerGroup, memberId: string): void {
  const maxSize = host.config.get('group.consumer.max.size');
  if (group.members.size < maxSize || group.members.has(memberId)) return;
  const detail = `The consumer group has reached its maximum capacity of ${maxSize} members.`;
  throw new GroupError(Errors.GROUP_MAX_SIZE_REACHED, detail);
}

/** The member that is joining: a known one, a new one, or the heir to the static member with its instance id. */
export function enrol(draft: ConsumerGroup, { memberId, groupInstanceId }: MemberIdentity): ConsumerMember {
  const predecessor = draft.staticMember(groupInstanceId);
  if (!predecessor) return draft.members.get(memberId) ?? newMember(memberId);
  draft.members.delete(predecessor.memberId);
  const progress = { ...predecessor.progress, epoch: JOIN_EPOCH, previousEpoch: JOIN_EPOCH };
  return { ...predecessor, memberId, progress };
}

/** Kafka does this in the background, so the request that set it off is answered without the result. */
export function resolvePatterns(shard: Shard, group: ConsumerGroup, caller: Caller): void {
  const { host, deadlines } = shard;
  const delayMs = msUntilNextLook(host, group);
  if (delayMs === 0) {
    const draft = withPatternsResolved(host, group, caller);
    if (draft) attempt(() => publish(shard, draft, 'its regular expressions match other topics'));
  } else if (!deadlines.has(group.id, NEXT_LOOK) && hasOtherMatches(host, group, caller)) {
    // The first heartbeat after it does the work. It is set so that the clock knows that something is due then.
    deadlines.set(group.id, NEXT_LOOK, { kind: 'timeout', delayMs, awaited: () => [] }, () => {});
  }
}
