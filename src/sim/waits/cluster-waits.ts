import type { Condition, Waits } from '../../api/runtime.js';
import { type Duration, formatDuration, toMilliseconds } from '../../base/duration.js';
import { KafkaDoubleError, WaitTimeoutError } from '../../base/errors.js';
import { realNow } from '../time/real-time.js';
import { passTime, type Span } from './passage-of-time.js';
import { Wait, type WaitContext, type WaitOutcome } from './wait.js';
import { type WaitLimits, waitLimits } from './wait-limits.js';
import type { WaitOptions } from './wait-options.js';

export interface Surroundings extends WaitContext {
  isHolding(): boolean;
  /** Throws what has failed the test, or that the cluster has stopped. */
  assertRunning(): void;
  /** What everyone is doing, for the message of a wait that gives up. */
  describeActivity(): string;
}

/** Ends the waits that are under way when their cluster stops. */
export class ClusterStoppedError extends KafkaDoubleError {}

/** Everything that moves one cluster's clock. */
export class ClusterWaits implements Waits {
  constructor(private readonly surroundings: Surroundings) {}

  async advance(by: Duration): Promise<void> {
    const ms = toMilliseconds(by, 'by');
    await this.pass({ mover: 'advance', until: this.now() + ms });
  }

  sleep(ms: number): Promise<void> {
    return this.pass({ mover: 'wait', until: this.now() + ms });
  }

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

  async linger(options?: WaitOptions): Promise<void> {
    await this.pass(this.quietSpan({ time: this.now(), realTime: realNow() }, this.limitsOf(options)));
  }

  async untilQuiet(options?: WaitOptions): Promise<void> {
    const { progress } = this.surroundings;
    const limits = this.limitsOf(options);
    const start = { time: this.now(), realTime: realNow() };
    const isStill = (change: unknown) => progress.lastChange === change || this.surroundings.isHolding();
    for (let since = start; ; since = progress.lastChange) {
      const change = progress.lastChange;
      await this.pass(this.quietSpan(since, limits));
      if (isStill(change)) return;
      const hasRealTimeActors = this.surroundings.hasRealTimeActors();
      const elapsedMs = hasRealTimeActors ? realNow() - start.realTime : progress.lastChange.time - start.time;
      if (elapsedMs > limits.timeoutMs)
        throw this.timeoutError('the cluster to settle', formatDuration(limits.timeoutMs));
    }
  }

  private quietSpan(since: { time: number; realTime: number }, { quietMs, realQuietMs }: WaitLimits): Span {
    const { driver, hasRealTimeActors, isHolding } = this.surroundings;
    const isRealTime = !driver.clock.skips || hasRealTimeActors();
    return {
      mover: 'wait',
      until: since.time + (driver.clock.skips ? quietMs : 0),
      untilRealTime: isRealTime ? since.realTime + realQuietMs : 0,
      isCutShort: isHolding,
    };
  }

  private async pass(span: Span): Promise<void> {
    this.surroundings.assertRunning();
    await passTime(this.surroundings.driver, span);
  }

  private async run<T>(
    describe: () => string,
    options: WaitOptions | undefined,
    isSelfContained: boolean,
    begin: (wait: Wait<T>) => void,
  ): Promise<T> {
    const limits = this.limitsOf(options);
    this.surroundings.assertRunning();
    const outcome = await new Promise<WaitOutcome<T>>((report) =>
      begin(new Wait(this.surroundings, limits, isSelfContained, report)),
    );
    if (outcome.kind === 'done') return outcome.value;
    // Made here, after the await, so that their stacks lead to the test.
    if (outcome.kind === 'gave up') throw this.timeoutError(describe(), outcome.after, outcome.cause);
    if (!(outcome.error instanceof ClusterStoppedError)) throw outcome.error;
    throw new ClusterStoppedError(`The cluster stopped during the wait for ${describe()}. Is an "await" missing?`);
  }

  private timeoutError(description: string, after: string, cause?: unknown): WaitTimeoutError {
    const lastWord = cause instanceof Error ? `\n\n${cause.message}` : '';
    const message = `Gave up after ${after}, waiting for ${description}.${lastWord}\n\n${this.surroundings.describeActivity()}`;
    return new WaitTimeoutError(message, cause === undefined ? undefined : { cause });
  }

  private limitsOf(options: WaitOptions | undefined): WaitLimits {
    return waitLimits(options, this.surroundings.isRealKafka);
  }

  private now(): number {
    return this.surroundings.driver.clock.now();
  }
}
