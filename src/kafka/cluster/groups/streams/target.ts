import type { Shard } from '../shard.js';
import { publish, requireStreamsGroup } from './publish.js';
import { Status } from './status.js';
import { assignStickily } from './sticky-assignor.js';
import type { StreamsGroup } from './streams-group.js';
import { type Configuration, readySubtopologies } from './topology/configure.js';

const INITIAL_DELAY = 'initial delay';

/**
 * Computes the target assignment of the group's epoch, unless it has one, or tells why that must wait. While the
 * topics are not in order, every member's target is empty.
 */
export function updateTarget({ host }: Shard, draft: StreamsGroup, configuration: Configuration): Status | undefined {
  if (draft.assignmentEpoch >= draft.generation) return undefined;
  const now = host.clock.now();
  const allowedAt = draft.assignmentTimestamp + host.groupConfig(draft.id).get('streams.assignment.interval.ms');
  if (draft.assignmentTimestamp !== 0 && now < allowedAt) return delayedBy('assignment interval');

  const targets = assignStickily(draft.memberList(), readySubtopologies(configuration) ?? [], draft.standbyCount);
  for (const member of draft.memberList()) draft.put({ ...member, target: targets.get(member.memberId) });
  draft.assignmentEpoch = draft.generation;
  draft.assignmentTimestamp = now;
  return undefined;
}

/** The first member of an empty group waits for others, so that tasks need not move as soon as they have started. */
export function initialDelay(shard: Shard, groupId: string, isFirst: boolean): Status | undefined {
  const isRunning = shard.deadlines.has(groupId, INITIAL_DELAY);
  const starts = !isRunning && isFirst && initialDelayMs(shard, groupId) > 0;
  return isRunning || starts ? delayedBy('initial rebalance delay') : undefined;
}

/** To be called after `publish`, which drops the timers of a group that it replaces. */
export function runInitialDelay(shard: Shard, groupId: string): void {
  if (shard.deadlines.has(groupId, INITIAL_DELAY)) return;
  const delayMs = initialDelayMs(shard, groupId);
  shard.deadlines.set(groupId, INITIAL_DELAY, { kind: 'timeout', delayMs, awaited: () => [] }, () => {
    const draft = requireStreamsGroup(shard, groupId).copy();
    const { configuration } = draft.memory;
    if (draft.isEmpty || !configuration) return;
    updateTarget(shard, draft, configuration);
    publish(shard, draft);
  });
}

function initialDelayMs({ host }: Shard, groupId: string): number {
  return host.groupConfig(groupId).get('streams.initial.rebalance.delay.ms');
}

function delayedBy(setting: string): Status {
  return new Status('ASSIGNMENT_DELAYED', `Assignment delayed due to the configured ${setting}.`);
}
