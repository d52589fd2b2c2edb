import type { CoordinatorHost } from '../../coordinator-host.js';
import type { ConsumerGroup } from './consumer-group.js';
import { type ConsumerMember, type Holdings, holdings, isReconciled, type Progress } from './member.js';
import { type PartitionKey, topicIdOf } from './partitions.js';
import { subscribedTopics } from './subscriptions.js';

export interface Report {
  /** What the member says it has. `undefined` where it does not say, which confirms no revocation. */
  readonly owned: readonly PartitionKey[] | undefined;
  readonly hasNewSubscription: boolean;
}

/**
 * Takes a member one step towards its target. It first gives up what is no longer its own, and stays at its epoch until
 * it has. Then it enters the target's epoch, and gets each partition as soon as nobody else holds it.
 */
export function reconcile(
  host: CoordinatorHost,
  draft: ConsumerGroup,
  memberId: string,
  report: Report,
): ConsumerMember {
  const member = draft.requireMember({ memberId, groupInstanceId: null });
  const { progress } = member;
  const topicIds = new Set(subscribedTopics(host, draft, member).map(({ id }) => id));
  const isSubscribed = (partition: PartitionKey) => topicIds.has(topicIdOf(partition));
  const isWaiting =
    isReconciled(member, draft.assignmentEpoch) ||
    (progress.state === 'revoking' && ownsAny(report, progress.revoking));
  if (!isWaiting) {
    const target = new Set([...(member.target ?? [])].filter(isSubscribed));
    return draft.put({ ...member, progress: approach(draft, member, target, report) });
  }
  return report.hasNewSubscription ? draft.put({ ...member, progress: shed(progress, isSubscribed, report) }) : member;
}

function approach(group: ConsumerGroup, member: ConsumerMember, target: Set<PartitionKey>, report: Report): Progress {
  const { epoch, assigned } = member.progress;
  const [kept, lost] = split(assigned, (partition) => target.has(partition));
  if (ownsAny(report, lost)) return { epoch, previousEpoch: epoch, state: 'revoking', assigned: kept, revoking: lost };
  const missing = [...target].filter((partition) => !kept.has(partition));
  const free = missing.filter((partition) => !group.isHeldByAnother(member, partition));
  return {
    epoch: group.assignmentEpoch,
    previousEpoch: epoch,
    state: free.length < missing.length ? 'awaiting-release' : 'stable',
    assigned: new Map([...kept, ...holdings(free, group.assignmentEpoch)]),
    revoking: new Map(),
  };
}

/** Partitions of a topic that the member has unsubscribed from go at once, without waiting for a new target. */
function shed(progress: Progress, isSubscribed: (partition: PartitionKey) => boolean, report: Report): Progress {
  const [kept, lost] = split(progress.assigned, isSubscribed);
  if (lost.size === 0) return progress;
  const revoking = new Map([...progress.revoking, ...lost]);
  const next = { ...progress, previousEpoch: progress.epoch, assigned: kept };
  return ownsAny(report, revoking) ? { ...next, state: 'revoking', revoking } : next;
}

function ownsAny({ owned }: Report, partitions: Holdings): boolean {
  return partitions.size > 0 && (owned?.some((partition) => partitions.has(partition)) ?? true);
}

function split(held: Holdings, stays: (partition: PartitionKey) => boolean): [kept: Holdings, lost: Holdings] {
  const entries = [...held];
  return [new Map(entries.filter(([key]) => stays(key))), new Map(entries.filter(([key]) => !stays(key)))];
}
