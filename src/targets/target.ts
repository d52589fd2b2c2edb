import type { Backend } from '../intercept/kafka/backend.js';
import type { StorageAccess } from '../kafka/cluster/replication/storage-access.js';
import type { Machines } from './machines.js';

/** A cluster that the harness can work on, in memory or real. */
export interface Target extends Backend {
  readonly kind: 'double' | 'container' | 'jvm' | 'external';
  /** On an external cluster each of these throws `UnsupportedOnTargetError`. */
  readonly machines: Machines;
  /** Starts a rebalance of a classic group under this leader, and gives an error code. Only the double can. */
  readonly appointGroupLeader?: (coordinatorId: number, groupId: string, memberId: string) => number;
  /** Closes each connection whose request is waiting inside the cluster. Only the double can. */
  readonly cutWaiting?: (reason: string) => void;
  /** The brokers' disks. Only the double shows them. */
  readonly storage?: StorageAccess;
  stop(): Promise<void>;
}
