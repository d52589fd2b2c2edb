import type { CoordinatorHost } from '../../coordinator-host.js';
import { mostVoted } from '../java-order.js';
import { assignByRange } from './assignors/range.js';
import { assignUniformly } from './assignors/uniform.js';
import type { ConsumerGroup } from './consumer-group.js';
import { subscribedTopics } from './subscriptions.js';

export const ASSIGNORS = new Map([
  ['uniform', assignUniformly],
  ['range', assignByRange],
]);

/** The one that most members ask for, or else the broker's first. */
export function assignorName(host: CoordinatorHost, group: ConsumerGroup): string {
  const votes = group.memberList().flatMap(({ profile }) => profile.serverAssignor ?? []);
  return mostVoted(votes) ?? host.config.get('group.consumer.assignors')[0] ?? 'uniform';
}

/** Computes the target assignment of the group's epoch, unless there is one, or the last one is too recent. */
export function updateTarget(host: CoordinatorHost, draft: ConsumerGroup): void {
  if (draft.assignmentEpoch >= draft.generation) return;
  const now = host.clock.now();
  const allowedAt = draft.assignmentTimestamp + host.groupConfig(draft.id).get('consumer.assignment.interval.ms');
  if (draft.assignmentTimestamp !== 0 && now < allowedAt) return;

  const subscribers = draft.memberList().map((member) => ({
    memberId: member.memberId,
    instanceId: member.profile.instanceId,
    topics: subscribedTopics(host, draft, member),
    previous: [...(member.target ?? [])],
  }));
  const targets = ASSIGNORS.get(assignorName(host, draft))?.(subscribers);
  for (const member of draft.memberList()) draft.put({ ...member, target: new Set(targets?.get(member.memberId)) });
  draft.assignmentEpoch = draft.generation;
  draft.assignmentTimestamp = now;
}
