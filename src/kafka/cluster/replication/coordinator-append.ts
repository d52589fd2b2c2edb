import { Errors } from '../../protocol/error-codes.js';
import type { RecordBatch } from '../../protocol/records/record-batch.js';
import type { AppendOutcome, TopicPartition } from '../coordinator-host.js';
import { awaitAcknowledgement } from './acknowledgement.js';
import type { ReplicaHost } from './replica-host.js';

interface CoordinatorAppend extends TopicPartition {
  readonly batch: RecordBatch;
  readonly timeoutMs: number;
  readonly transactionVersion?: number;
}

/** See `StatePartition.append`. */
export function appendAsCoordinator(
  node: ReplicaHost,
  { topic, partition, batch, timeoutMs, transactionVersion }: CoordinatorAppend,
  settled: (errorCode: number) => void,
): AppendOutcome {
  const replica = node.replicas.find(topic, partition);
  if (typeof replica === 'number') return { errorCode: replica, baseOffset: -1 };
  const { leadership } = replica;
  // A step can crash the broker in the middle of a coordinator's work, and the dead write nothing.
  if (!leadership || !node.serving) return { errorCode: Errors.NOT_LEADER_OR_FOLLOWER, baseOffset: -1 };
  const result = leadership.append(batch, -1, { origin: 'coordinator', transactionVersion });
  if (!result.ok) return { errorCode: result.errorCode, baseOffset: -1 };
  const write = { replica, leadership, endOffset: result.lastOffset + 1 };
  awaitAcknowledgement(write, (expire) => node.clock.after(timeoutMs, expire), settled);
  return { errorCode: Errors.NONE, baseOffset: result.baseOffset };
}
