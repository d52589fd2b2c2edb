import type { Uuid } from '../../protocol/tables.js';
import type { Cluster } from '../cluster.js';
import { type LogImage, UNUSED_LOG } from '../log/log-image.js';

export interface ReplicaAddress {
  readonly broker: number;
  readonly topicId: Uuid;
  readonly partition: number;
}

/** What a test can do to the brokers' disks, and no request can. */
export interface StorageAccess {
  /** Also on a broker that is down. */
  imageOf(replica: ReplicaAddress): LogImage;
  /** Rolls the active segment and runs the cleaner, whatever the dirty ratio. A broker that is down does nothing. */
  compact(replica: ReplicaAddress): void;
}

/** `flush` plays out the tasks that the model has deferred. */
export function storageAccess(cluster: Cluster, flush: () => void): StorageAccess {
  const open = ({ broker, topicId, partition }: ReplicaAddress) =>
    cluster.broker(broker)?.replicas.findById(topicId, partition);
  return {
    imageOf(address) {
      // Even an unused leader has an epoch on its disk.
      const log = open(address)?.log ?? cluster.machine(address.broker).disk.find(address.topicId, address.partition);
      flush();
      return log?.image() ?? UNUSED_LOG;
    },
    compact(address) {
      open(address)?.compactNow();
      flush();
    },
  };
}
