import type { Clock } from '../../../base/clock.js';

/** A check that Kafka runs at a fixed rate from the broker's start. Here it only says when a run would come. */
export class PeriodicCheck {
  private readonly startedAt: number;

  constructor(
    private readonly clock: Clock,
    private readonly intervalMs: number,
  ) {
    this.startedAt = clock.now();
  }

  /** The delay until the first run that is still to come and not before `time`. */
  msUntilRunAt(time: number): number {
    const now = this.clock.now();
    const runs = Math.ceil((Math.max(time, now + 1) - this.startedAt) / this.intervalMs);
    return this.startedAt + runs * this.intervalMs - now;
  }
}
