import type { Clock, Owner } from '../../base/clock.js';
import type { History } from '../../history/history.js';
import type { WaitOptions } from '../../sim/waits/wait-options.js';

export type Victim = { readonly process: string } | { readonly broker: number };

/** What the fault stage is handed. */
export interface FaultHost {
  readonly clock: Clock;
  readonly history: History;
  readonly brokerIds: readonly number[];
  /** Throws `UnsupportedOnTargetError` on a real target. */
  requireDouble(feature: string): void;
  /** Tells a `Process` or `Broker` handle of this cluster from anything else. */
  identify(handle: unknown): Victim | undefined;
  /** A process can do nothing more from the moment of this call. `done` follows once the victim is gone. */
  crash(victim: Victim, done: () => void): void;
  /** A wait that moves time, and gives up with an error that names `description()`. */
  until(holds: () => boolean, description: () => string, options?: WaitOptions): Promise<void>;
  /** Runs `action` in the cluster, and resolves once all that follows from it at this instant has happened. */
  act(action: () => void): Promise<void>;
  /** Fails the test: every wait, and `stop()`. */
  fail(error: Error): void;
}

/** A process at one of its `crashPoint`s. */
export interface PointVisit {
  readonly name: string;
  readonly process: string;
  readonly owner: Owner;
}
