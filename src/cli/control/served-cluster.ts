import type { StartedCluster } from '../../api/start-kafka.js';

/** What the control port may touch. */
export type ServedCluster = Pick<StartedCluster, 'kafka' | 'status'>;

export interface ClusterSource {
  /** Another one after each reset. */
  current(): Promise<ServedCluster>;
  reset(): Promise<void>;
}
