import { SHARE_STATE_TOPIC, statePartitionFor } from '../../../kafka/cluster/coordinator-host.js';
import { isComplete } from '../../../kafka/cluster/share/state/state-batches.js';
import {
  coordinatorKey,
  replayShareState,
  type StoredState,
  UNSET,
} from '../../../kafka/cluster/share/state/state-records.js';
import type { Context } from '../context.js';
import { findTopic, type PartitionState, requirePartition, type TopicState } from '../topics/metadata.js';

export interface ShareProgress {
  /** The first offset whose delivery is not complete. */
  readonly offset: number;
  isCompleteAt(offset: number): boolean;
}

type States = Map<string, StoredState>;

/**
 * One look at a share group. It reads the state topic, each partition once, because the start offset that Kafka's admin
 * API tells is an acknowledgement behind.
 */
export class ShareProgressReader {
  private stateTopic: Promise<TopicState | undefined> | undefined;
  private readonly replayed = new Map<number, Promise<States>>();

  constructor(
    private readonly context: Context,
    private readonly groupId: string,
  ) {}

  async of({ topicId, index }: PartitionState): Promise<ShareProgress | undefined> {
    this.stateTopic ??= findTopic(this.context.admin, SHARE_STATE_TOPIC);
    const stateTopic = await this.stateTopic;
    if (!stateTopic) return undefined;
    const key = coordinatorKey({ groupId: this.groupId, topicId, partition: index });
    const stateIndex = statePartitionFor(key, stateTopic.partitions.length);
    const states = this.replayed.get(stateIndex) ?? this.replay(requirePartition(stateTopic, stateIndex));
    this.replayed.set(stateIndex, states);
    return progressIn((await states).get(key));
  }

  private async replay(statePartition: PartitionState): Promise<States> {
    const states: States = new Map();
    for (const record of await this.context.logs.read(statePartition, false)) replayShareState(states, record);
    return states;
  }
}

function progressIn(stored: StoredState | undefined): ShareProgress | undefined {
  const state = stored?.state;
  if (!state || state.startOffset === UNSET) return undefined;
  const completed = state.stateBatches.filter(isComplete);
  return {
    offset: completed.reduce(
      (next, { firstOffset, lastOffset }) => (firstOffset === next ? lastOffset + 1 : next),
      state.startOffset,
    ),
    isCompleteAt: (offset) =>
      completed.some(({ firstOffset, lastOffset }) => firstOffset <= offset && offset <= lastOffset),
  };
}
