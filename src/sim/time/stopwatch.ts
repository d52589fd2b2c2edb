import { realNow } from './real-time.js';

/** Whoever measures a span reads the stopwatch at least this often. */
export const TICK_MS = 25;
/** A longer gap between two readings is a blocked thread. */
const LONGEST_GAP_MS = 4 * TICK_MS;

/** Real time in which the event loop was turning. While the thread is blocked no answer could have been heard. */
export class Stopwatch {
  private elapsedMs = 0;
  private lastReadAt: number;

  constructor(private readonly now = realNow) {
    this.lastReadAt = now();
  }

  read(): number {
    const now = this.now();
    this.elapsedMs += Math.min(now - this.lastReadAt, LONGEST_GAP_MS);
    this.lastReadAt = now;
    return this.elapsedMs;
  }
}
