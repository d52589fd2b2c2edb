import type { Mover } from './deadline.js';
import { HOLD_KINDS, type Hold } from './holds.js';

/**
 * How long the clock stands still for real work before it follows real time. Standing still makes a run repeat, and
 * following lets an app's own timeout strike a server that never answers. Neither outruns the work, so no verdict
 * depends on this figure.
 */
export const STANDSTILL_MS = 1000;
/** An answer of unknown length that has not ended after this long is passed on as it comes, since it may never end. */
export const STREAM_AFTER_MS = STANDSTILL_MS / 2;
/** Work that must end, and has not after this much real time, fails the test. */
export const LONGEST_HOLD_MS = 60_000;

export type Speed = 'stopped' | 'real' | 'skipping';

/** Decides how fast the clock may go. It is handed real time, and sets no timer. */
export class Pacer {
  private stoppedSince: number | undefined;
  /** At real speed: the real time that the clock's present reading stands for. */
  private readingAt: number | undefined;
  private readonly seenAt = new WeakMap<Hold, number>();

  constructor(private readonly realNow: () => number) {}

  /** A clock that `isLate` stands still only while code is loading. */
  speedFor(holds: readonly Hold[], mover: Mover | undefined, isLate = false): Speed {
    const stops = (duration: string) => holds.some(({ kind }) => HOLD_KINDS[kind].stops === duration);
    const isLoading = holds.length > 0 && stops('always');
    if (holds.length === 0 || isLoading || isLate || !stops('briefly')) this.stoppedSince = undefined;
    // One piece of work that leads straight to the next is one standstill, or a loop of them would stop time for good.
    else this.stoppedSince ??= this.realNow();
    if (isLoading || (this.stoppedSince !== undefined && this.realNow() - this.stoppedSince < STANDSTILL_MS)) {
      this.readingAt = undefined;
      return 'stopped';
    }
    return holds.some((hold) => mover !== 'advance' || !hold.yieldsToAdvance) ? 'real' : 'skipping';
  }

  /** At real speed: how many of `ms` may pass by now. They count as having passed. */
  grantMs(ms: number): number {
    const now = this.realNow();
    this.readingAt ??= now;
    const grantedMs = Math.min(ms, Math.floor(now - this.readingAt));
    this.readingAt += grantedMs;
    return grantedMs;
  }

  /** Real time in which the clock skipped or rested is not made up for. */
  reset(): void {
    this.readingAt = undefined;
  }

  /** The first hold that must end, and was first shown here more than `limitMs` ago. */
  overdue(holds: readonly Hold[], limitMs: number): Hold | undefined {
    const now = this.realNow();
    return holds.find((hold) => {
      const seenAt = this.seenAt.get(hold) ?? now;
      this.seenAt.set(hold, seenAt);
      return HOLD_KINDS[hold.kind].mustEnd && now - seenAt > limitMs;
    });
  }
}
