import type { PeerNode } from '../interconnect.js';
import type { NodeContext } from '../node-context.js';
import type { ReplicaManager } from './replica-manager.js';

/** One run of a broker, as its replicas see it and the other brokers. */
export interface ReplicaHost extends NodeContext<ReplicaHost>, PeerNode {
  readonly replicas: ReplicaManager;
}
