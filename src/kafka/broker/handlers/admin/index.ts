import type { Handlers } from '../../handler.js';
import { alterReplicaLogDirs } from './alter-replica-log-dirs.js';
import { describeLogDirs } from './describe-log-dirs.js';
import { describeQuorum } from './describe-quorum.js';
import { addRaftVoter, removeRaftVoter } from './raft-voters.js';
import {
  deleteShareGroupState,
  initializeShareGroupState,
  readShareGroupState,
  readShareGroupStateSummary,
  writeShareGroupState,
} from './share-state.js';
import { getTelemetrySubscriptions, pushTelemetry } from './telemetry.js';
import { unregisterBroker } from './unregister-broker.js';
import { updateFeatures } from './update-features.js';

export const adminHandlers: Handlers = {
  DescribeLogDirs: describeLogDirs,
  AlterReplicaLogDirs: alterReplicaLogDirs,
  UpdateFeatures: updateFeatures,
  UnregisterBroker: unregisterBroker,
  DescribeQuorum: describeQuorum,
  AddRaftVoter: addRaftVoter,
  RemoveRaftVoter: removeRaftVoter,
  GetTelemetrySubscriptions: getTelemetrySubscriptions,
  PushTelemetry: pushTelemetry,
  InitializeShareGroupState: initializeShareGroupState,
  ReadShareGroupState: readShareGroupState,
  WriteShareGroupState: writeShareGroupState,
  DeleteShareGroupState: deleteShareGroupState,
  ReadShareGroupStateSummary: readShareGroupStateSummary,
};
