import type { Timer } from '../../base/clock.js';
import { formatDuration } from '../../base/duration.js';
import type { Demand } from '../time/demand.js';
import { LONGEST_HOLD_MS } from '../time/pacer.js';
import { afterRealTime } from '../time/real-time.js';
import { TICK_MS } from '../time/stopwatch.js';
import { Checker } from './checker.js';
import type { Condition } from './condition.js';
import type { WaitContext } from './wait-context.js';
import type { WaitLimits } from './wait-limits.js';

/** The defaults of `realTimeout`. The first is below a runner's 5 s, and the second above a client's auto commit. */
const REAL_TIMEOUT_MS = { plain: 4000, realTimeProcess: 10_000, atWork: LONGEST_HOLD_MS };

export type WaitOutcome<T> =
  | { readonly kind: 'done'; readonly value: T }
  | { readonly kind: 'failed'; readonly error: unknown }
  | { readonly kind: 'gave up'; readonly after: string; readonly cause: unknown };

/** One wait, from its start until it is over or gives up. Real time is the driver's stopwatch throughout. */
export class Wait<T> implements Demand {
  readonly mover = 'wait';
  limit: number;
  watchesProcesses = false;
  private readonly startedAt: number;
  private checker: Checker<T> | undefined;
  private watchdog: Timer;
  /** Since the last progress: all the real time, and that in which nothing was at work. */
  private still: { mark: number; since: number; idleMs: number; readAt: number };
  private realTimeActions: number;
  private isOver = false;

  /** `isSelfContained`: only the cluster and its processes can end it. */
  constructor(
    private readonly context: WaitContext,
    private readonly limits: WaitLimits,
    private readonly isSelfContained: boolean,
    private readonly report: (outcome: WaitOutcome<T>) => void,
  ) {
    const { driver, progress } = context;
    this.limit = this.limitFromNow;
    this.startedAt = driver.stopwatch.read();
    this.still = { mark: this.progressMark, since: this.startedAt, idleMs: 0, readAt: this.startedAt };
    this.realTimeActions = progress.realTimeActions;
    this.watchdog = afterRealTime(TICK_MS, () => this.watch());
    driver.demands.add(this);
  }

  get holdLimitMs(): number | undefined {
    return this.limits.realTimeoutMs;
  }

  get keepsRealTime(): boolean {
    return this.context.hasRealTimeClients();
  }

  /** Where nothing outside the cluster's time can help, running out of it is final, and need not be waited for. */
  get wantsLimit(): boolean {
    const { context } = this;
    if (context.driver.speed === 'real') return true;
    const mayEndOutside = !this.isSelfContained && !this.limits.hasOwnTimeout;
    return !mayEndOutside && context.hasProcesses() && !context.hasRealTimeClients() && !context.mayBeWoken();
  }

  forCondition(condition: Condition<T>): void {
    const verdicts = {
      holds: (value: T) => this.finish({ kind: 'done', value }),
      isFatal: (error: unknown) => this.abort(error),
    };
    this.watchesProcesses = !condition.readsClusterOnly;
    this.checker = new Checker(condition, verdicts, this.context, () => this.limit);
    this.checker.check();
  }

  forPromise(promise: PromiseLike<T>): void {
    Promise.resolve(promise).then(
      (value) => this.finish({ kind: 'done', value }),
      (error) => this.abort(error),
    );
  }

  poll(): 'acted' | 'checking' | 'idle' {
    const { driver, progress } = this.context;
    const state = this.checker?.poll() ?? 'idle';
    if (state !== 'idle' || !driver.clock.skips) return state;
    if (progress.realTimeActions !== this.realTimeActions && this.elapsedMs < this.limits.timeoutMs) {
      // The time that was skipped while waiting for a real-time client does not count against what it set off.
      this.realTimeActions = progress.realTimeActions;
      this.limit = this.limitFromNow;
    }
    if (driver.clock.now() < this.limit || !this.wantsLimit) return 'idle';
    // Time that was skipped before real work began must not cut that work short.
    if (driver.speed === 'real' && this.elapsedMs < this.limits.timeoutMs) return 'idle';
    this.giveUp(`${formatDuration(this.limits.timeoutMs)} of cluster time`);
    return 'acted';
  }

  abort(error: unknown): void {
    this.finish({ kind: 'failed', error });
  }

  extend(ms: number): void {
    this.limit += ms;
  }

  private get limitFromNow(): number {
    const { clock, demands } = this.context.driver;
    return Math.max(clock.now(), demands.excusedUntil) + this.limits.timeoutMs;
  }

  private get elapsedMs(): number {
    return this.context.driver.stopwatch.read() - this.startedAt;
  }

  private get progressMark(): number {
    const { driver, progress } = this.context;
    return progress.count + driver.skips;
  }

  private get realTimeoutMs(): number {
    const { isRealKafka, hasRealTimeProcesses } = this.context;
    if (this.limits.realTimeoutMs !== undefined) return this.limits.realTimeoutMs;
    if (isRealKafka) return REAL_TIMEOUT_MS.atWork;
    return hasRealTimeProcesses() ? REAL_TIMEOUT_MS.realTimeProcess : REAL_TIMEOUT_MS.plain;
  }

  /** After a busy spell timers run before I/O does, so what has arrived meanwhile gets a last look. */
  private watch(isLastLook = false): void {
    const reason = this.reasonToGiveUp();
    if (reason !== undefined && isLastLook) this.giveUp(reason);
    else this.watchdog = afterRealTime(reason === undefined ? TICK_MS : 0, () => this.watch(reason !== undefined));
  }

  private reasonToGiveUp(): string | undefined {
    const { clock, speed } = this.context.driver;
    const { timeoutMs } = this.limits;
    const { realTimeoutMs, elapsedMs } = this;
    const { stillMs, idleMs } = this.measureStillness();
    const atWorkMs = this.limits.realTimeoutMs ?? REAL_TIMEOUT_MS.atWork;
    if (idleMs >= realTimeoutMs || stillMs >= atWorkMs) {
      return `${formatDuration(idleMs >= realTimeoutMs ? realTimeoutMs : atWorkMs)} of real time with no progress`;
    }
    // `timeout` also counts real time, but a slow machine must not use it up while the clock is doing the counting.
    const isCountedByClock = clock.skips && (speed === 'stopped' || this.wantsLimit);
    const graceMs = clock.skips && clock.now() < this.limit && stillMs < timeoutMs ? realTimeoutMs : 0;
    return !isCountedByClock && elapsedMs >= timeoutMs + graceMs ? formatDuration(timeoutMs) : undefined;
  }

  private measureStillness(): { stillMs: number; idleMs: number } {
    const { stopwatch, holds, clock, demands } = this.context.driver;
    const [now, mark] = [stopwatch.read(), this.progressMark];
    if (mark !== this.still.mark || clock.now() < demands.excusedUntil)
      this.still = { mark, since: now, idleMs: 0, readAt: now };
    const { still } = this;
    if (!holds.hasWork() && !this.context.progress.isRealTimeProcessBusy) still.idleMs += now - still.readAt;
    still.readAt = now;
    return { stillMs: now - still.since, idleMs: still.idleMs };
  }

  private giveUp(after: string): void {
    this.finish({ kind: 'gave up', after, cause: this.checker?.lastError });
  }

  private finish(outcome: WaitOutcome<T>): void {
    if (this.isOver) return;
    this.isOver = true;
    this.watchdog.cancel();
    this.checker?.stop();
    this.context.driver.demands.remove(this);
    this.report(outcome);
  }
}
