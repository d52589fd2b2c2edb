import type { Owner } from '../../../../base/clock.js';
import { Errors } from '../../../protocol/error-codes.js';
import type { CoordinatorHost, TopicView } from '../../coordinator-host.js';
import { gather } from '../../gather.js';
import { callShareCoordinator } from '../../share/state/persister.js';
import { type ShareKey, UNSET } from '../../share/state/state-records.js';
import { GroupError } from '../group-error.js';
import type { Shard } from '../shard.js';
import { publishTopics, requireShareGroup } from './publish.js';
import type { ShareGroup } from './share-group.js';
import type { ShareGroupHost } from './share-group-host.js';

// Kafka's internal `group.share.initialize.retry.interval.ms`.
const RETRY_INTERVAL_MS = 30_000;

/** Partitions of a topic, and the offsets at which they are to start. */
export interface TopicStart {
  readonly topic: TopicView;
  readonly partitions: readonly { readonly partition: number; readonly startOffset: number }[];
}

export interface Initialization {
  readonly key: ShareKey;
  readonly stateEpoch: number;
  readonly startOffset: number;
}

/** The subscribed partitions that the share coordinator has not been asked about, or not lately. */
export function uninitialized(host: CoordinatorHost, group: ShareGroup): TopicStart[] {
  const retryIntervalMs = Math.max(RETRY_INTERVAL_MS, host.config.get('offsets.commit.timeout.ms'));
  const isRecent = host.clock.now() - group.topicsNotedAt < retryIntervalMs;
  return group.subscribedTopicNames().flatMap((name) => {
    const topic = host.topic(name);
    if (!topic) return [];
    const { initialized = [], initializing = [] } = group.topics.get(topic.id) ?? {};
    const known = new Set(isRecent ? [...initialized, ...initializing] : initialized);
    // Kafka only counts them, so a negative partition stands in for a real one.
    if (known.size >= topic.partitionCount) return [];
    const all = Array.from({ length: topic.partitionCount }, (_, partition) => ({ partition, startOffset: UNSET }));
    return { topic, partitions: all.filter(({ partition }) => !known.has(partition)) };
  });
}

/** Notes in the draft that these are being initialized. Of a repeated topic, Kafka notes only the last mention. */
export function beginInitializing(
  host: CoordinatorHost,
  draft: ShareGroup,
  starts: readonly TopicStart[],
): Initialization[] {
  for (const { topic, partitions } of new Map(starts.map((start) => [start.topic.id, start])).values()) {
    const added = partitions.map(({ partition }) => partition);
    const initializing = union(draft.topics.get(topic.id)?.initializing ?? [], added);
    draft.noteTopic(topic.id, topic.name, { initializing, isDeleting: false });
    draft.topicsNotedAt = host.clock.now();
  }
  return starts.flatMap(({ topic, partitions }) =>
    partitions.map(({ partition, startOffset }) => ({
      key: { groupId: draft.id, topicId: topic.id, partition },
      stateEpoch: draft.generation,
      startOffset,
    })),
  );
}

/**
 * Asks the share coordinators, and notes in the group how that went. `done` gets an error code for each. If one fails,
 * the next heartbeat asks again for all, unless the failure is `leftPending` until the retry interval has passed.
 */
export function initialize(
  node: ShareGroupHost,
  initializations: readonly Initialization[],
  { owner, leftPending = false }: { owner: Owner; leftPending?: boolean },
  done: (errorCodes: number[]) => void,
): void {
  gather<Initialization, number>(
    initializations,
    ({ key, stateEpoch, startOffset }, answer) =>
      callShareCoordinator(
        node,
        { key, owner, operation: (shard) => shard.initialize(key, stateEpoch, startOffset) },
        (outcome) => answer(outcome instanceof GroupError ? outcome.code : Errors.NONE),
      ),
    (errorCodes) => {
      const keys = initializations.map(({ key }) => key);
      const groupId = keys[0]?.groupId;
      const hasSucceeded = errorCodes.every((errorCode) => errorCode === Errors.NONE);
      if (groupId === undefined || (leftPending && !hasSucceeded)) done(errorCodes);
      else
        node.groups.write(
          groupId,
          (shard) => finishInitializing(shard, groupId, keys, hasSucceeded),
          () => done(errorCodes),
        );
    },
  );
}

function finishInitializing(shard: Shard, groupId: string, keys: readonly ShareKey[], hasSucceeded: boolean): void {
  const draft = requireShareGroup(shard, groupId).copy();
  const finished = new Map(keys.map(({ topicId }) => [topicId, new Set<number>()]));
  for (const { topicId, partition } of keys) finished.get(topicId)?.add(partition);
  for (const [topicId, partitions] of finished) {
    const topic = draft.topics.get(topicId);
    if (!topic) continue;
    const rest = topic.initializing?.filter((partition) => !partitions.has(partition));
    draft.noteTopic(topicId, topic.topicName, {
      initializing: rest?.length ? rest : undefined,
      initialized: hasSucceeded ? union(topic.initialized, partitions) : topic.initialized,
    });
  }
  publishTopics(shard, draft);
}

export function union(some: Iterable<number>, others: Iterable<number>): number[] {
  return [...new Set([...some, ...others])].sort((a, b) => a - b);
}
