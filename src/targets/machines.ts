import type { MetadataLogRecord } from '../kafka/protocol/metadata-records.js';

/**
 * What can be done to a cluster's nodes from outside. Each call resolves once the deed is done (the process is gone,
 * the link is cut), not once the rest of the cluster has noticed. Isolation from clients is the listeners' business.
 */
export interface Machines {
  /** A controlled shutdown: leadership is handed over first. */
  stopBroker(id: number): Promise<void>;
  crashBroker(id: number, options: { loseUnflushed: boolean }): Promise<void>;
  /** Starts a broker that is down, with the logs that it had. Resolves once it serves. */
  startBroker(id: number): Promise<void>;
  /** Silences the broker's links to the other brokers and to the controller, both ways. */
  isolateBroker(id: number): Promise<void>;
  /** As a follower the broker gets no further record. Heartbeats and metadata still flow. */
  stallReplication(id: number): Promise<void>;
  /** Undoes `isolateBroker` and `stallReplication`. */
  healBroker(id: number): Promise<void>;
  stopController(): Promise<void>;
  startController(): Promise<void>;
  /** The controller's records, oldest first. */
  readMetadataLog(): Promise<MetadataLogRecord[]>;
}
