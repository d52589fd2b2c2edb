import { KafkaDoubleError, UnsupportedOnTargetError } from '../../../base/errors.js';
import type { LogImage } from '../../../kafka/cluster/log/log-image.js';
import type { StorageAccess } from '../../../kafka/cluster/replication/storage-access.js';
import type { Admin } from '../admin.js';
import { checkKeys, invalid } from '../arguments.js';
import { UnavailableError } from '../errors.js';
import { lookUpPartition } from './look-up-partition.js';
import { leaderOf, type PartitionState, partitionName, requireTopic } from './metadata.js';
import type { ReplicaOptions } from './segment-types.js';
import { topicSettings } from './topic-settings.js';

export async function compactTopic(admin: Admin, name: string): Promise<void> {
  const storage = storageFor(admin, 'compact()', 'Kafka has no request that rolls a segment or wakes the cleaner.');
  const { id: topicId, partitions } = await requireTopic(admin, name);
  const { 'cleanup.policy': policy } = await topicSettings(admin, name, ['cleanup.policy']);
  if (!policy?.split(',').includes('compact')) {
    throw new KafkaDoubleError(
      `Cannot compact the topic "${name}": its cleanup.policy is "${policy}". Make it "compact" or "compact,delete".`,
    );
  }
  // A partition that no consumer can read fails the call, before any other has changed.
  for (const partition of partitions) leaderOf(admin, partition);
  for (const { index: partition, replicas } of partitions) {
    for (const broker of replicas) storage.compact({ broker, topicId, partition });
  }
}

/** What one replica has on its disk. `feature` names the caller's method. */
export async function readReplica(
  admin: Admin,
  { topic, index }: { topic: string; index: number },
  options: ReplicaOptions,
  feature: string,
): Promise<{ partition: PartitionState; image: LogImage }> {
  checkKeys('options', options, ['replica']);
  const storage = storageFor(admin, feature, "Kafka has no request that shows a broker's files.");
  const partition = await lookUpPartition(admin, topic, index);
  const { replicas, leader, topicId } = partition;
  const { replica: broker = leader ?? noLeader(partition) } = options;
  if (!replicas.includes(broker)) {
    throw invalid('replica', `a broker with a replica of ${partitionName(partition)} (${replicas.join(', ')})`, broker);
  }
  return { partition, image: storage.imageOf({ broker, topicId, partition: index }) };
}

function noLeader(partition: PartitionState): never {
  const advice = `Name one of its replicas (${partition.replicas.join(', ')}) in { replica }`;
  throw new UnavailableError(`${partitionName(partition)} has no leader. ${advice}.`);
}

function storageFor({ runtime: { target } }: Admin, feature: string, reason: string): StorageAccess {
  if (target.storage) return target.storage;
  throw new UnsupportedOnTargetError(feature, target.kind, reason);
}
