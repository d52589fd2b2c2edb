import type { Timer } from '../../../base/clock.js';
import { Errors } from '../../protocol/error-codes.js';
import { TopicConfig } from '../config/topic-config.js';
import type { Replica } from './replica.js';

const UP_TO_HIGH_WATERMARK = -1;

export interface Deletion {
  readonly errorCode: number;
  /** The lowest start of the partition's live replicas. */
  readonly lowWatermark: number;
}

export function refusedDeletion(errorCode: number): Deletion {
  return { errorCode, lowWatermark: -1 };
}

/** Moves the start of a leader's log, and calls `done` once every live follower has done the same, in sync or not. */
export function deleteRecordsBefore(
  replica: Replica,
  requestedOffset: number,
  startTimeout: (expire: () => void) => Timer,
  done: (deletion: Deletion) => void,
): void {
  const { node, topic, log, leadership } = replica;
  const offset = requestedOffset === UP_TO_HIGH_WATERMARK ? log.highWatermark : requestedOffset;
  const policy = new TopicConfig(node.config, topic.overrides).get('cleanup.policy');
  if (!leadership) done(refusedDeletion(Errors.NOT_LEADER_OR_FOLLOWER));
  else if (policy.includes('compact') && !policy.includes('delete')) done(refusedDeletion(Errors.POLICY_VIOLATION));
  else if (offset < 0 || offset > log.highWatermark) done(refusedDeletion(Errors.OFFSET_OUT_OF_RANGE));
  else {
    log.deleteBefore(offset);
    leadership.reconsider();
    const settle = (deletion: Deletion) => {
      stopListening();
      timeout.cancel();
      done(deletion);
    };
    const stopListening = replica.changed.listen(() => {
      const { lowWatermark } = leadership;
      if (replica.leadership !== leadership) settle(refusedDeletion(Errors.NOT_LEADER_OR_FOLLOWER));
      else if (lowWatermark >= offset) settle({ errorCode: Errors.NONE, lowWatermark });
    });
    const timedOut = { errorCode: Errors.REQUEST_TIMED_OUT, lowWatermark: leadership.lowWatermark };
    const timeout = startTimeout(() => settle(timedOut));
    replica.changed.raise();
  }
}
