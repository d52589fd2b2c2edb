import type { History } from '../../history/history.js';
import type { WaitOptions } from '../../sim/waits/wait-options.js';
import type { EffectHost } from '../effects.js';
import type { Actor } from '../operation.js';

/** What is needed to check a match. */
export interface MatchHost {
  readonly brokerIds: readonly number[];
  /** Tells a `Process` or `Broker` handle of this cluster from anything else. */
  identify(handle: unknown): Actor | undefined;
}

/** What rules need of the cluster. */
export interface RuleHost extends EffectHost, MatchHost {
  readonly history: History;
  /** Throws `UnsupportedOnTargetError` on a real target. */
  requireDouble(feature: string): void;
  /** A wait that moves time, and gives up with an error that names `description()`. */
  until(holds: () => boolean, description: () => string, options?: WaitOptions): Promise<void>;
  /** Resolves once all that is due at this instant has happened. */
  settle(): Promise<void>;
}
