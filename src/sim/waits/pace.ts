import type { Moment } from './moment.js';

/** How long an app gets for a record while it has yet to show how long it needs. */
const UNKNOWN_STEP_MS = 15_000;
/** The next record may take longer than any before. */
const STEP_MARGIN = 1.5;
/** Clients commit every 5 s by default. */
export const AUTO_COMMIT_MS = 6000;

/**
 * How fast a process gets through its records, for one whose timers and handlers cannot be seen. Its client may fetch
 * ahead of it, so only its writes and commits show how far it has come. Spans are by the clients' stopwatch.
 */
export class Pace {
  /** When it last joined, was given records, wrote for one or committed further. */
  lastAct: Moment | undefined;
  /** Grows whenever it is given records. */
  deliveries = 0;
  private steppedAt = 0;
  /** The records that this start was given, less those that it has written since. A periodic write uses them up. */
  private unanswered = 0;
  /** The longest that any start took from a delivery or a write to its next write. */
  private longestStepMs: number | undefined;
  private hasCommitted = false;
  private hasFetched = false;

  /** Whether any start has written after it was given a record. */
  get isKnown(): boolean {
    return this.longestStepMs !== undefined;
  }

  /** Until then a record that it was given may still lead to a write. */
  get mayWriteUntil(): number {
    return this.unanswered > 0 ? this.steppedAt + this.stepMs : Number.NEGATIVE_INFINITY;
  }

  /** As `mayWriteUntil`, but also for one that has joined its group, and has yet to ask for records. */
  get isAtWorkUntil(): number {
    return this.hasFetched || !this.lastAct ? this.mayWriteUntil : this.lastAct.realTime + UNKNOWN_STEP_MS;
  }

  /** If it has done nothing more by then, it has paused or never commits. */
  get mayGoOnUntil(): number {
    // One that owes a commit or its first fetch may be at its first slow step.
    const stepMs = Math.max(this.stepMs, this.hasCommitted || !this.hasFetched ? UNKNOWN_STEP_MS : 0);
    return (this.lastAct?.realTime ?? Number.NEGATIVE_INFINITY) + stepMs + AUTO_COMMIT_MS;
  }

  started(): void {
    this.unanswered = 0;
    this.hasFetched = false;
    this.lastAct = undefined;
  }

  fetched(): void {
    this.hasFetched = true;
  }

  joined(at: Moment): void {
    this.lastAct = at;
  }

  wasGiven(count: number, at: Moment): void {
    this.deliveries++;
    this.unanswered += count;
    this.step(at);
  }

  wrote(count: number, at: Moment): void {
    if (this.unanswered === 0) return;
    this.unanswered = Math.max(0, this.unanswered - count);
    this.longestStepMs = Math.max(this.longestStepMs ?? 0, at.realTime - this.steppedAt);
    this.step(at);
  }

  committed(at: Moment): void {
    this.hasCommitted = true;
    this.lastAct = at;
  }

  private get stepMs(): number {
    return this.longestStepMs === undefined ? UNKNOWN_STEP_MS : STEP_MARGIN * this.longestStepMs;
  }

  private step(at: Moment): void {
    this.steppedAt = at.realTime;
    this.lastAct = at;
  }
}
