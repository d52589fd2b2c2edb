import type { Owner } from '../../base/clock.js';
import type { Service } from '../../sim/net/service.js';
import type { FaultHost } from '../rules/fault-host.js';
import type { FaultStage } from '../rules/fault-stage.js';

export type Sender = Owner & { readonly name: string };

/** A simulated process that waits for an answer with no socket to show for it. */
export interface Visit {
  readonly sender: Sender;
  /** Runs `task` a round trip later, once the process may run, and never if it has died. */
  finish(task: () => void): void;
}

/** What a registry is handed by its cluster. */
export interface RegistryHost {
  readonly faults: FaultHost;
  readonly stage: Pick<FaultStage, 'armer'>;
  /** Lets simulated processes reach a port of loopback in memory. */
  offer(port: number, service: Service): void;
  /** Runs a task as part of the cluster, at once. */
  act(task: () => void): void;
  /** `undefined` unless the running code is a simulated process of this cluster. */
  beginVisit(): Visit | undefined;
}
