import type { Clock, Timer } from '../../../base/clock.js';

/** Something that a broker does to its logs at a fixed interval. */
export interface Chore {
  /** The first round at or after `time`. */
  roundFrom(time: number): number;
  /** From when on a round may find something to do, as things stand. Infinity for never. */
  dueAt(): number;
  run(): void;
}

/** Waits for the first round of a chore that may have something to do, and for no other. */
export class ChoreTimer {
  private timer: Timer | undefined;
  private firesAt = Number.POSITIVE_INFINITY;
  private ended = false;

  constructor(
    private readonly clock: Clock,
    private readonly chore: Chore,
  ) {}

  /** A timer that is too early finds nothing and is set again, so appends need not move it. */
  reconsider(): void {
    const { clock, chore } = this;
    const dueAt = this.ended ? Number.POSITIVE_INFINITY : chore.dueAt();
    if (dueAt >= this.firesAt) return;
    const firesAt = chore.roundFrom(Math.max(dueAt, clock.now() + 1));
    if (firesAt >= this.firesAt) return;
    this.timer?.cancel();
    this.firesAt = firesAt;
    this.timer = clock.after(firesAt - clock.now(), () => {
      this.firesAt = Number.POSITIVE_INFINITY;
      chore.run();
      this.reconsider();
    });
  }

  end(): void {
    this.ended = true;
    this.timer?.cancel();
  }
}
