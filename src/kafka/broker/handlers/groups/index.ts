import type { Handlers } from '../../handler.js';
import { handleConsumerGroupDescribe } from './consumer-group-describe.js';
import { handleConsumerGroupHeartbeat } from './consumer-group-heartbeat.js';
import { handleDeleteGroups } from './delete-groups.js';
import { handleDescribeGroups } from './describe-groups.js';
import { handleHeartbeat } from './heartbeat.js';
import { handleJoinGroup } from './join-group.js';
import { handleLeaveGroup } from './leave-group.js';
import { handleListGroups } from './list-groups.js';
import { handleOffsetCommit } from './offset-commit.js';
import { handleOffsetDelete } from './offset-delete.js';
import { handleOffsetFetch } from './offset-fetch.js';
import { handleSyncGroup } from './sync-group.js';
import { handleTxnOffsetCommit } from './txn-offset-commit.js';

export const groupHandlers: Handlers = {
  ConsumerGroupDescribe: handleConsumerGroupDescribe,
  ConsumerGroupHeartbeat: handleConsumerGroupHeartbeat,
  DeleteGroups: handleDeleteGroups,
  DescribeGroups: handleDescribeGroups,
  Heartbeat: handleHeartbeat,
  JoinGroup: handleJoinGroup,
  LeaveGroup: handleLeaveGroup,
  ListGroups: handleListGroups,
  OffsetCommit: handleOffsetCommit,
  OffsetDelete: handleOffsetDelete,
  OffsetFetch: handleOffsetFetch,
  SyncGroup: handleSyncGroup,
  TxnOffsetCommit: handleTxnOffsetCommit,
};
