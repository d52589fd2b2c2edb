import type { ProcessEvent } from '../../base/events/events.js';

/** How a start of a process ended. */
export interface Ending {
  readonly change: Extract<ProcessEvent['change'], 'crashed' | 'threw' | 'exited'>;
  readonly code: number | null;
  readonly reason?: string;
  /** What the test must hear of, unless it asks. */
  readonly error?: unknown;
}
