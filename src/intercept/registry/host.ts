import type { Owner } from '../../base/clock.js';
import type { Service } from '../../sim/net/service.js';
import type { Pipeline } from '../pipeline.js';
import type { RuleSet } from '../rules/rule-set.js';

export type Sender = Owner & { readonly name: string };

/** A simulated process's call through nock. It keeps the process alive, as its socket would. */
export interface PendingCall {
  readonly sender: Sender;
  /** Runs `task` a round trip later, once the process may run, and never if it has died. */
  finish(task: () => void): void;
}

/** What a registry needs of its cluster. */
export interface RegistryHost {
  readonly pipeline: Pick<Pipeline, 'run'>;
  readonly rules: Pick<RuleSet, 'on' | 'host'>;
  /** Lets simulated processes reach a port of loopback in memory. */
  offer(port: number, service: Service): void;
  /** Runs a task as part of the cluster, at once. */
  act(task: () => void): void;
  /** `undefined` unless the running code is a simulated process of this cluster. */
  beginCall(): PendingCall | undefined;
}
