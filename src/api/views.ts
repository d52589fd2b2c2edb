import type { History } from '../history/history.js';
import type { EffectHost } from '../intercept/effects.js';
import type { Interceptor } from '../intercept/pipeline.js';
import type { MatchHost } from '../intercept/rules/host.js';
import type { Security } from '../kafka/cluster/security/listeners.js';
import type { Disturbances } from './disturbances.js';
import type { Handles } from './handles/handles.js';

/** What `explore` needs of a cluster, to inject faults and recover from them. */
export interface FaultControl {
  readonly effects: EffectHost;
  readonly history: Pick<History, 'record' | 'onRecord' | 'watch'>;
  readonly handles: Pick<Handles, 'group' | 'broker'>;
  readonly disturbances: Disturbances;
  readonly isTimeSimulated: boolean;
  /** The simulated processes that have talked to a server outside the cluster. */
  readonly outsideTalkers: ReadonlySet<string>;
  /** Puts an interceptor in front of the test's rules. */
  intercept(interceptor: Interceptor): void;
  /** Stops a process as SIGSTOP does. Returns what resumes that start of it, if it is still alive by then. */
  pause(process: string): () => void;
  /** Starts a process again, so long after it is gone. */
  restart(process: string, delayMs: number): Promise<void>;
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
