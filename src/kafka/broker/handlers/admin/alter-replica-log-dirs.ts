import type { BrokerNode } from '../../../cluster/broker-node.js';
import { CORDONED_LOG_DIRS, isCordoned, logDirectoryOf } from '../../../cluster/config/log-directory.js';
import { CLUSTER, denial } from '../../../cluster/security/acl/access.js';
import { Errors } from '../../../protocol/error-codes.js';
import type { Handler } from '../../handler.js';

export const alterReplicaLogDirs: Handler<'AlterReplicaLogDirs'> = ({ dirs }, context) => {
  const denied = denial(context, 'Alter', CLUSTER);
  const codes = new Map<string, Map<number, number>>();
  for (const { path, topics } of dirs) {
    for (const { name, partitions } of topics) {
      for (const index of partitions) {
        const errorCode = denied?.errorCode ?? move(context.broker, name, index, path);
        codes.set(name, (codes.get(name) ?? new Map<number, number>()).set(index, errorCode));
      }
    }
  }
  context.respond({
    results: Array.from(codes, ([topicName, byIndex]) => ({
      topicName,
      partitions: Array.from(byIndex, ([partitionIndex, errorCode]) => ({ partitionIndex, errorCode })),
    })),
  });
};

/** A broker has one directory, so the only move that succeeds is to where the replica is. */
function move({ id, config, metadata }: BrokerNode, topic: string, partition: number, path: string): number {
  if (path !== logDirectoryOf(config)) return Errors.LOG_DIR_NOT_FOUND;
  if (isCordoned(config.text(CORDONED_LOG_DIRS))) return Errors.INVALID_REPLICA_ASSIGNMENT;
  const state = metadata.partition(topic, partition);
  if (!state) return Errors.UNKNOWN_TOPIC_OR_PARTITION;
  return state.replicas.includes(id) ? Errors.NONE : Errors.REPLICA_NOT_AVAILABLE;
}
