import { type Duration, formatDuration, toMilliseconds } from '../../base/duration.js';
import { KafkaDoubleError, WaitTimeoutError } from '../../base/errors.js';
import type { Condition } from './condition.js';
import type { Moment } from './moment.js';
import { LONGEST_BACKOFF_MS } from './progress.js';
import { passTime, type Span } from './span.js';
import { Wait, type WaitOutcome } from './wait.js';
import type { WaitContext } from './wait-context.js';
import { type WaitLimits, waitLimits } from './wait-limits.js';
import type { WaitOptions } from './wait-options.js';

/** The default of `quiet`, where a client lives in real time. */
const REAL_QUIET_MS = 100;

/** Ends the waits that are under way when their cluster stops. */
export class ClusterStoppedError extends KafkaDoubleError {}

/** Everything that moves one cluster's clock. Waits skip idle time, and several at once share one driver. */
export class ClusterWaits {
  constructor(private readonly context: WaitContext) {}

  async advance(by: Duration): Promise<void> {
    const ms = toMilliseconds(by, 'by');
    await this.pass({ mover: 'advance', until: this.now() + ms });
  }

  /** Lets all happen that is due within so much cluster time. It leaves real-time clients behind only for that. */
  sleep(ms: number): Promise<void> {
    return this.pass({ mover: 'wait', until: this.now() + ms, keepsRealTime: this.context.hasRealTimeClients });
  }

  /** As `sleep`, but the clock always goes the whole way. */
  skip(ms: number): Promise<void> {
    return this.pass({ mover: 'wait', until: this.now() + ms });
  }

  /** Rejects with `WaitTimeoutError`, whose `cause` is the last thing that the check threw. */
  until<T>(condition: Condition<T>, options?: WaitOptions): Promise<T> {
    const describe = () => condition.description;
    const isSelfContained = condition.isSelfContained ?? condition.readsClusterOnly ?? false;
    return this.run(describe, options, isSelfContained, (wait) => wait.forCondition(condition));
  }

  /** `isSelfContained` is false for a promise that something outside the cluster may settle. */
  wait<T>(promise: PromiseLike<T>, description: string, options?: WaitOptions, isSelfContained = true): Promise<T> {
    // A wait that is refused never looks at it.
    Promise.resolve(promise).catch(() => {});
    return this.run(
      () => description,
      options,
      isSelfContained,
      (wait) => wait.forPromise(promise),
    );
  }

  /** Lets the system run on for `quiet`, whatever happens meanwhile. Returns at once while a rule holds something. */
  async runOn(options?: WaitOptions): Promise<void> {
    await this.pass(this.quietSpan(this.context.progress.moment(), waitLimits(options)));
  }

  /** Until nothing was written, committed or rebalanced for `quiet`. */
  async untilQuiet(options?: WaitOptions): Promise<void> {
    const { progress, isHolding, hasRealTimeClients } = this.context;
    const limits = waitLimits(options);
    const start = progress.moment();
    for (let since = start; ; since = progress.lastChange) {
      const change = progress.lastChange;
      await this.pass(this.quietSpan(since, limits));
      if (progress.lastChange === change || isHolding()) return;
      const elapsedMs = hasRealTimeClients()
        ? progress.moment().realTime - start.realTime
        : progress.lastChange.time - start.time;
      if (elapsedMs > limits.timeoutMs)
        throw this.timeoutError('the cluster to settle', formatDuration(limits.timeoutMs));
    }
  }

  private quietSpan(since: Moment, { quietMs, hasOwnQuiet, realTimeoutMs }: WaitLimits): Span {
    const { driver, progress, hasRealTimeClients, hasRealTimeProcesses, isHolding } = this.context;
    const { clock, holds } = driver;
    const { realTime: changedAt } = progress.lastChange;
    const inRealTime = () => {
      if (hasOwnQuiet || (!clock.skips && holds.hasWork())) return since.realTime + quietMs;
      // It ends with the cluster, so a retry that it has yet to make would never be seen.
      return Math.max(since.realTime + REAL_QUIET_MS, hasRealTimeProcesses() ? changedAt + LONGEST_BACKOFF_MS : 0);
    };
    return {
      mover: 'wait',
      until: since.time + (clock.skips ? quietMs : 0),
      ...((!clock.skips || hasRealTimeClients()) && { realMsLeft: () => inRealTime() - progress.moment().realTime }),
      keepsRealTime: hasRealTimeClients,
      isCutShort: isHolding,
      holdLimitMs: realTimeoutMs,
    };
  }

  private async pass(span: Span): Promise<void> {
    this.context.assertRunning();
    await passTime(this.context.driver, span);
  }

  private async run<T>(
    describe: () => string,
    options: WaitOptions | undefined,
    isSelfContained: boolean,
    begin: (wait: Wait<T>) => void,
  ): Promise<T> {
    const limits = waitLimits(options);
    this.context.assertRunning();
    const outcome = await new Promise<WaitOutcome<T>>((report) =>
      begin(new Wait(this.context, limits, isSelfContained, report)),
    );
    if (outcome.kind === 'done') return outcome.value;
    // Made here, after the await, so that their stacks lead to the test.
    if (outcome.kind === 'gave up') throw this.timeoutError(describe(), outcome.after, outcome.cause);
    if (!(outcome.error instanceof ClusterStoppedError)) throw outcome.error;
    throw new ClusterStoppedError(`The cluster stopped during the wait for ${describe()}. Is an "await" missing?`);
  }

  private timeoutError(description: string, after: string, cause?: unknown): WaitTimeoutError {
    const lastWord = cause instanceof Error ? `\n\n${cause.message}` : '';
    const message = `Gave up after ${after}, waiting for ${description}.${lastWord}\n\n${this.context.describeActivity()}`;
    return new WaitTimeoutError(message, cause === undefined ? undefined : { cause });
  }

  private now(): number {
    return this.context.driver.clock.now();
  }
}
