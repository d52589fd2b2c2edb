import { STANDSTILL_MS } from '../time/pacer.js';
import { onNextTurn, realNow } from '../time/real-time.js';

/** So many readings without a turn of the event loop may be a loop that watches the clock. */
const SUSPECT_READINGS = 50;
/** Nothing else reads the clock this often. */
const LOOP_READINGS = 100_000;
/** Then the clock gains a millisecond, and a hundredth of what it has gained, in so many readings. */
const READINGS_PER_GAIN = 200;
const ENDLESS_MS = 86_400_000;

/**
 * The time that a simulated process sees. It is the cluster's, but code that computes until the clock has moved would
 * never let the cluster move it. Such a process runs ahead, and its clock then waits for the cluster's.
 */
export class ProcessTime {
  private aheadAt = Number.NEGATIVE_INFINITY;
  /** Set once the process lives in real time: its distance from real time. */
  private realOffset: number | undefined;
  private readings = 0;
  private loop = { startedAt: 0, realStartedAt: 0, gainedMs: 0 };

  constructor(
    private readonly clock: { now(): number },
    private readonly endlessLoop: () => never,
  ) {}

  get isReal(): boolean {
    return this.realOffset !== undefined;
  }

  /** How much later than the cluster's its timers must be set. */
  get leadMs(): number {
    return this.isReal ? 0 : Math.max(0, this.aheadAt - this.clock.now());
  }

  now(): number {
    if (this.realOffset !== undefined) return Math.floor(realNow() + this.realOffset);
    return Math.max(this.clock.now(), this.aheadAt);
  }

  /** As `now`, for the app's own code. */
  read(): number {
    if (!this.isReal && ++this.readings >= SUSPECT_READINGS) this.followLoop();
    return this.now();
  }

  /** The process has yielded to an event. */
  endLoop(): void {
    this.readings = 0;
  }

  becomeReal(): void {
    this.realOffset = this.now() - realNow();
  }

  private followLoop(): void {
    if (this.readings === SUSPECT_READINGS) {
      this.loop = { startedAt: this.now(), realStartedAt: realNow(), gainedMs: 0 };
      onNextTurn(() => this.endLoop());
    }
    const { loop, readings } = this;
    if (readings > LOOP_READINGS && readings % READINGS_PER_GAIN === 0) loop.gainedMs += 1 + loop.gainedMs / 100;
    // A loop with a slow body reads too seldom for that, so it gets real time.
    const gainedMs = Math.floor(Math.max(loop.gainedMs, realNow() - loop.realStartedAt - STANDSTILL_MS));
    if (gainedMs > ENDLESS_MS) this.endlessLoop();
    if (gainedMs > 0) this.aheadAt = loop.startedAt + gainedMs;
  }
}
