import type { Address } from '../../base/address.js';
import type { RealCluster } from './real-cluster.js';

/** Where a cluster's nodes run: on local JVMs or in containers. One runtime serves one cluster. */
export interface Runtime {
  readonly kind: RealCluster['kind'];
  /** The interface that a node listens on, for this process to reach it at the same port on loopback. */
  readonly bindHost: string;
  /** Lets nodes reach a loopback port of this process, and gives the address at which they do. */
  exposeToNodes(port: number): Promise<Address>;
  logDirectoryOf(nodeId: number): string;
  /** Does not start it yet. */
  createNode(plan: NodePlan): KafkaNode;
  /** Kills every node and removes what it wrote. */
  dispose(): Promise<void>;
}

export interface NodePlan {
  readonly id: number;
  readonly role: 'broker' | 'controller';
  readonly clusterId: string;
  readonly settings: Readonly<Record<string, string>>;
  /** The levels that the node's storage is formatted with. */
  readonly features: Readonly<Record<string, number>>;
  /** The SCRAM credentials that it is formatted with, as the storage tool takes them. */
  readonly scram?: readonly string[];
  readonly ports: readonly number[];
}

export interface KafkaNode {
  /** Formats its storage the first time. Resolves once the process exists, which is well before it serves. */
  start(): Promise<void>;
  /** Resolves once the process is gone. Does nothing to a node that is down. */
  end(signal: 'SIGTERM' | 'SIGKILL'): Promise<void>;
  isRunning(): Promise<boolean>;
  /** What it printed since its last start. */
  output(): Promise<string>;
}

/** The arguments of Kafka's storage tool that format a node. */
export function formatArguments({ clusterId, features, scram = [] }: NodePlan, propertiesFile: string): string[] {
  const levels = Object.entries(features).map(([name, level]) => `--feature=${name}=${level}`);
  const users = scram.map((credential) => `--add-scram=${credential}`);
  return [
    'format',
    `--cluster-id=${clusterId}`,
    `--config=${propertiesFile}`,
    '--ignore-formatted',
    ...levels,
    ...users,
  ];
}
