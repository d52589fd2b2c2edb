import type { Condition } from '../../api/runtime.js';
import type { Timer } from '../../base/clock.js';
import type { Driver } from '../time/driver.js';
import { afterRealTime, realNow } from '../time/real-time.js';
import type { Progress } from './progress.js';

/** How long a check that does I/O keeps the clock from skipping. */
const CHECK_HOLD_MS = 1000;
/** What the cluster cannot see change is looked at in real time, less often the longer nothing happens. */
const POLL_MS = { first: 10, last: 200 };
/** How long, in cluster time, a patient condition goes unasked while clients keep talking. */
const PATIENCE_MS = 50;

export interface Verdicts<T> {
  holds(value: T): void;
  isFatal(error: unknown): void;
}

/** Asks a condition again whenever its answer may have changed, and never twice at once. */
export class Checker<T> {
  /** What the last check threw. */
  lastError: unknown;
  private running: { since: number; demands: number } | undefined;
  private checkedVersion: number | undefined;
  private checkedAt = 0;
  private checkedAtTime = 0;
  private pollMs = POLL_MS.first;
  private alarm: Timer | undefined;
  private isStopped = false;

  constructor(
    private readonly condition: Condition<T>,
    private readonly verdicts: Verdicts<T>,
    private readonly context: { driver: Driver; progress: Progress; isRealKafka: boolean },
    private readonly limit: () => number,
  ) {}

  poll(): 'acted' | 'holding' | 'idle' {
    const { driver } = this.context;
    if (this.running) {
      // A check that has begun a wait of its own needs the clock.
      const holdMs = driver.demands.size > this.running.demands ? 0 : this.running.since + CHECK_HOLD_MS - realNow();
      if (holdMs > 0) this.wakeIn(holdMs);
      return holdMs > 0 ? 'holding' : 'idle';
    }
    if (this.isMidConversation) return 'idle';
    const dueInMs = this.dueInMs();
    if (dueInMs <= 0) return this.check() ? 'acted' : 'idle';
    if (dueInMs < Number.POSITIVE_INFINITY) this.wakeIn(dueInMs);
    return 'idle';
  }

  /** True unless it is known at once that the condition does not hold. */
  check(): boolean {
    const { driver } = this.context;
    const demands = driver.demands.size;
    this.noteChecked();
    try {
      const answer = this.condition.check();
      if (!isPromiseLike(answer)) return this.take(answer);
      this.running = { since: realNow(), demands };
      const finish = (take: () => void) => {
        this.running = undefined;
        this.checkedAt = realNow();
        take();
        driver.wake();
      };
      answer.then(
        (value) => finish(() => this.take(value)),
        (error) => finish(() => this.takeError(error)),
      );
      return true;
    } catch (error) {
      return this.takeError(error);
    }
  }

  stop(): void {
    this.isStopped = true;
    this.alarm?.cancel();
  }

  private get isMidConversation(): boolean {
    const { clock } = this.context.driver;
    const isDeferrable = this.condition.isPatient === true && clock.skips && clock.hasMessagesInFlight;
    return isDeferrable && clock.now() < Math.min(this.checkedAtTime + PATIENCE_MS, this.limit());
  }

  private get version(): number {
    const { driver } = this.context;
    return this.condition.readsClusterOnly ? driver.clock.version : driver.steps;
  }

  private dueInMs(): number {
    const { progress, isRealKafka } = this.context;
    if (!isRealKafka && this.version !== this.checkedVersion) return 0;
    if (!isRealKafka && this.condition.readsClusterOnly) return Number.POSITIVE_INFINITY;
    if (progress.lastAt > this.checkedAt) this.pollMs = POLL_MS.first;
    return this.checkedAt + this.pollMs - realNow();
  }

  private noteChecked(): void {
    const isPoll = this.context.isRealKafka || this.version === this.checkedVersion;
    this.pollMs = isPoll ? Math.min(this.pollMs * 1.5, POLL_MS.last) : POLL_MS.first;
    this.checkedVersion = this.version;
    this.checkedAtTime = this.context.driver.clock.now();
    this.checkedAt = realNow();
    this.context.driver.wake();
  }

  private take(value: T): boolean {
    this.lastError = undefined;
    if (value !== false) this.verdicts.holds(value);
    return value !== false;
  }

  private takeError(error: unknown): boolean {
    this.lastError = error;
    const isFatal = this.condition.isFatal?.(error) === true;
    if (isFatal) this.verdicts.isFatal(error);
    return isFatal;
  }

  private wakeIn(ms: number): void {
    if (this.alarm || this.isStopped) return;
    // Never far ahead, so that one alarm serves even when an earlier one is wanted meanwhile.
    this.alarm = afterRealTime(Math.min(ms, POLL_MS.first * 2), () => {
      this.alarm = undefined;
      this.context.driver.wake();
    });
  }
}

function isPromiseLike<T>(value: T | PromiseLike<T>): value is PromiseLike<T> {
  return typeof (value as PromiseLike<T> | undefined)?.then === 'function';
}
