import type { ApiName } from '../../kafka/protocol/apis.js';
import type { ErrorName } from '../../kafka/protocol/error-codes.js';
import type { Phase } from '../operation.js';

const COORDINATOR_MOVED = { before: ['NOT_COORDINATOR'] } as const;

/** What a healthy cluster answers in passing, as a leader or a coordinator moves. */
export const TRANSIENT_ERRORS: Partial<Record<ApiName, Partial<Record<Phase, readonly ErrorName[]>>>> = {
  Produce: { before: ['NOT_LEADER_OR_FOLLOWER'], after: ['REQUEST_TIMED_OUT'] },
  Fetch: { after: ['NOT_LEADER_OR_FOLLOWER'] },
  ListOffsets: { before: ['NOT_LEADER_OR_FOLLOWER'] },
  Metadata: { before: ['LEADER_NOT_AVAILABLE'] },
  FindCoordinator: { before: ['COORDINATOR_NOT_AVAILABLE'] },
  OffsetCommit: { ...COORDINATOR_MOVED, after: ['COORDINATOR_NOT_AVAILABLE'] },
  JoinGroup: COORDINATOR_MOVED,
  SyncGroup: COORDINATOR_MOVED,
  LeaveGroup: COORDINATOR_MOVED,
  OffsetFetch: COORDINATOR_MOVED,
  ConsumerGroupHeartbeat: COORDINATOR_MOVED,
  InitProducerId: COORDINATOR_MOVED,
  AddPartitionsToTxn: COORDINATOR_MOVED,
  AddOffsetsToTxn: COORDINATOR_MOVED,
  TxnOffsetCommit: COORDINATOR_MOVED,
  EndTxn: COORDINATOR_MOVED,
};
