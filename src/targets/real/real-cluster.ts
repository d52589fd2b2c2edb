import type { Address } from '../../base/address.js';
import type { Route } from '../../intercept/kafka/route.js';
import type { Arrival } from '../../kafka/cluster/security/listeners.js';
import type { Machines } from '../machines.js';

/** Kafka processes that this one launched and must end. */
export interface RealCluster {
  readonly kind: 'container' | 'jvm';
  /** Each broker's first client listener, by broker id. Metadata advertises the same addresses. */
  readonly addresses: ReadonlyMap<number, Address>;
  /** To the listener that a client came by, or without one, to where the harness is let in. */
  routeTo(brokerId: number, arrival: Arrival | undefined): Route;
  readonly machines: Machines;
  /** Ends every node and removes its files. Safe to call twice. */
  stop(): Promise<void>;
}
