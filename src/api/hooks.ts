import type { UnsupportedOnTargetError } from '../base/errors.js';
import type { Chooser } from '../sim/events/event.js';
import type { Target } from '../targets/target.js';

/** How a runner's adapter, `explore` or `serve` changes a cluster, beyond the user's options. */
export interface Hooks {
  /** Called before an `UnsupportedOnTargetError` is thrown, so that a runner can skip the test. */
  onUnsupported?(error: UnsupportedOnTargetError): void;
  /** Set where something other than the test disturbs the run, and may keep a rule from ever matching. */
  readonly allowsUnusedRules?: boolean;
  /** Takes what would fail a test, for a cluster that no test is waiting on. Later waits then work as before. */
  onFailure?(error: unknown): void;
  /** What the random ids of processes are drawn from, for a run that must repeat them. */
  readonly idSeed?: string;
  /** Picks among the events that are due together. Without one they come oldest first. */
  readonly chooser?: Chooser;
  /** Stands between the harness and a real cluster. */
  adaptRealTarget?(target: Target): Target;
}
