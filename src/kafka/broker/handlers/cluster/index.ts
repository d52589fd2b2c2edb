import type { Handlers } from '../../handler.js';
import { alterPartitionReassignments } from './alter-partition-reassignments.js';
import { createPartitions } from './create-partitions.js';
import { createTopics } from './create-topics.js';
import { deleteTopics } from './delete-topics.js';
import { describeCluster } from './describe-cluster.js';
import { describeTopicPartitions } from './describe-topic-partitions.js';
import { electLeaders } from './elect-leaders.js';
import { findCoordinator } from './find-coordinator.js';
import { listPartitionReassignments } from './list-partition-reassignments.js';
import { metadata } from './metadata.js';

export const clusterHandlers: Handlers = {
  Metadata: metadata,
  FindCoordinator: findCoordinator,
  CreateTopics: createTopics,
  DeleteTopics: deleteTopics,
  CreatePartitions: createPartitions,
  ElectLeaders: electLeaders,
  AlterPartitionReassignments: alterPartitionReassignments,
  ListPartitionReassignments: listPartitionReassignments,
  DescribeTopicPartitions: describeTopicPartitions,
  DescribeCluster: describeCluster,
};
