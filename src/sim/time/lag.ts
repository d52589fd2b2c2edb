/** More than the standstill at a child's start adds, so that only a child that is busy at every step comes to it. */
const MOST_LAG_MS = 3000;

/**
 * How far the clock has lately fallen behind real time. It stands still for each spell of a child's work and for each check
 * of the test's. A large program has so many of those that it would run many times slower than it does in real time.
 */
export class Lag {
  private ms = 0;
  private last: { readonly realTime: number; readonly time: number } | undefined;

  /** Takes the present reading of both clocks. */
  isTooLarge(time: number, realTime: number): boolean {
    const last = this.last ?? { time, realTime };
    this.last = { time, realTime };
    // Time that was skipped earlier is no credit, and a long delay is made up for by the next skip.
    this.ms = Math.min(Math.max(0, this.ms + (realTime - last.realTime) - (time - last.time)), 2 * MOST_LAG_MS);
    return this.ms > MOST_LAG_MS;
  }
}
