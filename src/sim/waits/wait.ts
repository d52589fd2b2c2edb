import type { Condition } from '../../api/runtime.js';
import type { Timer } from '../../base/clock.js';
import { formatDuration } from '../../base/duration.js';
import type { Demand, Driver } from '../time/driver.js';
import { afterRealTime, realNow } from '../time/real-time.js';
import { Checker } from './checker.js';
import type { Progress } from './progress.js';
import type { WaitLimits } from './wait-limits.js';

export interface WaitContext {
  readonly driver: Driver;
  readonly progress: Progress;
  readonly isRealKafka: boolean;
  /** Whether a client or process may act at any moment, with no timer of the cluster's to foretell it. */
  hasRealTimeActors(): boolean;
  hasProcesses(): boolean;
}

export type WaitOutcome<T> =
  | { readonly kind: 'done'; readonly value: T }
  | { readonly kind: 'failed'; readonly error: unknown }
  | { readonly kind: 'gave up'; readonly after: string; readonly cause: unknown };

/** One wait, from its start until it is over or gives up. */
export class Wait<T> implements Demand {
  readonly mover = 'wait';
  limit: number;
  watchesProcesses = false;
  private readonly startedAt = realNow();
  private checker: Checker<T> | undefined;
  private watchdog: Timer;
  private lastRealTimeAt: number;
  private isOver = false;

  /** `isSelfContained`: only the cluster and its processes can end it. */
  constructor(
    private readonly context: WaitContext,
    private readonly limits: WaitLimits,
    private readonly isSelfContained: boolean,
    private readonly report: (outcome: WaitOutcome<T>) => void,
  ) {
    this.limit = context.driver.clock.now() + limits.timeoutMs;
    this.lastRealTimeAt = context.progress.lastRealTimeAt;
    this.watchdog = afterRealTime(Math.min(limits.realTimeoutMs, limits.timeoutMs), () => this.watch());
    context.driver.add(this);
  }

  /** Where nothing outside the cluster's time can help, running out of it is final, and need not be waited for. */
  get wantsLimit(): boolean {
    const { context } = this;
    const mayEndOutside = !this.isSelfContained && !this.limits.hasOwnTimeout;
    return !mayEndOutside && context.hasProcesses() && !context.hasRealTimeActors();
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

  poll(): 'acted' | 'holding' | 'idle' {
    const { driver, progress } = this.context;
    const state = this.checker?.poll() ?? 'idle';
    if (state !== 'idle' || !driver.clock.skips) return state;
    if (progress.lastRealTimeAt !== this.lastRealTimeAt && realNow() - this.startedAt < this.limits.timeoutMs) {
      // The time that was skipped while waiting for a real-time client does not count against what it set off.
      this.lastRealTimeAt = progress.lastRealTimeAt;
      this.limit = driver.clock.now() + this.limits.timeoutMs;
    }
    if (driver.clock.now() < this.limit || !this.wantsLimit) return 'idle';
    this.giveUp(`${formatDuration(this.limits.timeoutMs)} of cluster time`);
    return 'acted';
  }

  abort(error: unknown): void {
    this.finish({ kind: 'failed', error });
  }

  /** Where only real time passes, `timeout` counts that. A slow machine must not use up a timeout in cluster time. */
  private get patienceMs(): number {
    const { realTimeoutMs, timeoutMs } = this.limits;
    const { driver } = this.context;
    const isInClusterTime = driver.clock.skips && (driver.isHeld || this.wantsLimit);
    return isInClusterTime ? realTimeoutMs : Math.min(realTimeoutMs, timeoutMs);
  }

  private watch(isLastLook = false): void {
    const { driver, progress } = this.context;
    const { timeoutMs, realTimeoutMs } = this.limits;
    const clusterMsLeft = this.limit - driver.clock.now();
    const lastSignOfLife = Math.max(this.startedAt, progress.lastAt, clusterMsLeft > 0 ? driver.lastSkipAt : 0);
    const stillMsLeft = lastSignOfLife + this.patienceMs - realNow();
    // While the clock skips, the limit is in cluster time. Endless real-time traffic must not keep a wait alive either.
    const totalMsLeft = driver.clock.skips && clusterMsLeft > 0 ? Infinity : this.startedAt + timeoutMs - realNow();
    const msLeft = Math.min(stillMsLeft, totalMsLeft);
    // After a busy spell timers run before I/O does, so what has arrived meanwhile gets one more turn.
    if (msLeft > 0 || !isLastLook) this.watchdog = afterRealTime(msLeft, () => this.watch(msLeft <= 0));
    else if (this.patienceMs < realTimeoutMs || totalMsLeft <= 0) this.giveUp(formatDuration(timeoutMs));
    else this.giveUp(`${formatDuration(realTimeoutMs)} of real time with no progress`);
  }

  private giveUp(after: string): void {
    this.finish({ kind: 'gave up', after, cause: this.checker?.lastError });
  }

  private finish(outcome: WaitOutcome<T>): void {
    if (this.isOver) return;
    this.isOver = true;
    this.watchdog.cancel();
    this.checker?.stop();
    this.context.driver.remove(this);
    this.report(outcome);
  }
}
