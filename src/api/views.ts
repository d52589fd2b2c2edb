import type { History } from '../history/history.js';
import type { EffectHost } from '../intercept/effects.js';
import type { Operation } from '../intercept/operation.js';
import type { Interceptor } from '../intercept/pipeline.js';
import type { SchemaRegistry } from '../intercept/registry/types.js';
import type { MatchHost } from '../intercept/rules/host.js';
import type { Security } from '../kafka/cluster/security/listeners.js';
import type { Caller } from '../sim/net/call-tap.js';
import type { Incarnation } from '../sim/processes/incarnation.js';
import type { Handles } from './handles/handles.js';
import type { Liveness } from './handles/quiescence/liveness.js';
import type { ProvidedServers } from './provided-servers.js';
import type { Runtime } from './runtime.js';

/** What `explore` needs of a cluster, to inject faults and recover from them. */
export interface FaultControl {
  readonly effects: EffectHost;
  readonly runtime: Runtime;
  readonly handles: Pick<Handles, 'group' | 'broker'>;
  /** The simulated processes that have talked to a server outside the cluster. */
  readonly outsideTalkers: ReadonlySet<string>;
  readonly servers: Pick<ProvidedServers, 'databases' | 'redises'>;
  registries(): Promise<readonly SchemaRegistry[]>;
  isCompacted(topic: string): Promise<boolean>;
  /** Puts an interceptor in front of the test's rules. */
  intercept(interceptor: Interceptor): void;
  onApplied(listener: (operation: Operation, answer: unknown) => void): void;
  /** Keeps the clock still until what it returns is called. */
  hold(name: string): () => void;
  /** Waits until the apps are back, have caught up and have nothing pending, as a matcher does. */
  awaitQuiescence(): Promise<void>;
  /** Has the cluster create its topic of offsets, and waits until it answers for groups. */
  awaitCoordinator(): Promise<void>;
  latestStart(process: string): Incarnation | undefined;
  /** Starts a process again, so long after it is gone. */
  restart(process: string, delayMs: number): Promise<void>;
  /** For so long from now, time does not count against any wait. */
  excuse(ms: number): void;
  /** Has a server other than Kafka cut and refuse the connections of processes, until the result is called. */
  refuseConnections(address: string, onRefused: (caller: Caller) => void): () => void;
  isProvided(address: string): boolean;
  liveBrokers(): readonly number[];
  /** Has other brokers lead what this one does, but for internal topics and those that it `keeps`. */
  moveLeadersOff(broker: number, keeps: (topic: string) => boolean): Promise<void>;
  watchLiveness(): Liveness;
}

/** What `kafka-double serve` reports of a cluster. */
export interface ClusterStatus {
  readonly history: History;
  readonly brokerIds: readonly number[];
  readonly isTimeSimulated: boolean;
  readonly security: Security | undefined;
  /** The first is the one that `kafka.brokers` lists. */
  readonly listeners: readonly { readonly name: string; readonly addresses: readonly string[] }[];
  isBrokerRunning(id: number): boolean;
}

/** What a matcher needs to check the names in a match. */
export interface ClusterNames extends MatchHost {
  hasProcess(name: string): boolean;
}
