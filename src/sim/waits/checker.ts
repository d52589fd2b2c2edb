import type { Timer } from '../../base/clock.js';
import { testTraffic } from '../net/test-traffic.js';
import type { Release } from '../time/holds.js';
import { STANDSTILL_MS } from '../time/pacer.js';
import { afterRealTime, realNow } from '../time/real-time.js';
import type { Condition } from './condition.js';
import type { WaitContext } from './wait-context.js';

/** What the cluster cannot see change is looked at in real time, less often the longer nothing happens. */
const POLL_MS = { first: 10, last: 200 };
/** How long, in cluster time, a patient condition goes unasked while clients keep talking. */
const PATIENCE_MS = 50;
/** A check that does I/O goes unasked for this share of the cluster time that has passed without progress. */
const BACKOFF_SHARE = 0.5;
const THE_TEST = { name: 'the test' };

export interface Verdicts<T> {
  holds(value: T): void;
  isFatal(error: unknown): void;
}

interface RunningCheck {
  readonly since: number;
  /** How many demands there were when it began. */
  readonly demands: number;
  /** How much the test had sent to real servers by then. */
  readonly traffic: number;
  release?: Release;
}

/** Asks a condition again whenever its answer may have changed, and never twice at once. */
export class Checker<T> {
  /** What the last check threw. */
  lastError: unknown;
  private running: RunningCheck | undefined;
  private last: { version?: number; progress?: number; time: number; realTime: number } = { time: 0, realTime: 0 };
  private lastProgressTime = 0;
  private doesIo = false;
  private pollMs = POLL_MS.first;
  private alarm: Timer | undefined;
  private isStopped = false;

  constructor(
    private readonly condition: Condition<T>,
    private readonly verdicts: Verdicts<T>,
    private readonly context: WaitContext,
    private readonly limit: () => number,
  ) {}

  poll(): 'acted' | 'checking' | 'idle' {
    if (this.running) return this.awaitAnswer(this.running);
    if (this.isMidConversation) return 'idle';
    const dueInMs = this.dueInMs();
    if (dueInMs <= 0) return this.check() ? 'acted' : 'idle';
    if (dueInMs < Number.POSITIVE_INFINITY) this.wakeIn(dueInMs);
    return 'idle';
  }

  /** True unless it is known at once that the condition does not hold. */
  check(): boolean {
    const { driver } = this.context;
    const [demands, turns, traffic] = [driver.demands.size, driver.turns, testTraffic.count];
    this.noteChecked();
    try {
      const answer = this.condition.check();
      if (!isPromiseLike(answer)) return this.take(answer);
      const running: RunningCheck = { since: realNow(), demands, traffic };
      this.running = running;
      if (this.context.hasCalls()) this.holdFor(running);
      const finish = (take: () => void) => {
        running.release?.();
        this.doesIo = driver.turns !== turns;
        this.running = undefined;
        this.last.realTime = realNow();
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
    this.running?.release?.();
  }

  private awaitAnswer(running: RunningCheck): 'checking' | 'idle' {
    if (!running.release) this.holdFor(running);
    return this.holdsClock(running) && realNow() - running.since < STANDSTILL_MS ? 'checking' : 'idle';
  }

  /** A check that has begun a wait of its own, or is being served by an app, needs the clock. Any other holds it. */
  private holdsClock({ demands }: RunningCheck): boolean {
    return this.context.driver.demands.size <= demands && !this.context.isServing();
  }

  /** One that asks a server stops messages too, or it would race the apps' calls to that server. */
  private holdFor(running: RunningCheck): void {
    const { driver, hasCalls } = this.context;
    const isActive = () => this.holdsClock(running);
    const isAsking = () => hasCalls() && testTraffic.count !== running.traffic && isActive();
    const hold = { owner: THE_TEST, name: 'its check to answer' };
    const releases = [
      driver.holds.acquire({ ...hold, kind: 'check', isActive }),
      driver.holds.acquire({ ...hold, kind: 'promise', isActive: isAsking }),
    ];
    running.release = () => {
      for (const release of releases) release();
    };
  }

  private get isMidConversation(): boolean {
    const { clock } = this.context.driver;
    const isDeferrable = this.condition.isPatient === true && clock.skips && clock.hasMessagesInFlight;
    return isDeferrable && clock.now() < Math.min(this.last.time + PATIENCE_MS, this.limit());
  }

  private get version(): number {
    const { driver } = this.context;
    return this.condition.readsClusterOnly ? driver.clock.version : driver.steps;
  }

  /** Idle clients have thousands of timers, and a query after each would make a wait take minutes. */
  private get isBackingOff(): boolean {
    const { driver, progress } = this.context;
    if (!this.doesIo || progress.count !== this.last.progress) return false;
    const { time } = this.last;
    const dueAt = time + Math.max(1, (time - this.lastProgressTime) * BACKOFF_SHARE);
    // Its own traffic is no reason to ask again at the same instant.
    return driver.clock.now() === time || driver.clock.now() < Math.min(dueAt, this.limit());
  }

  private dueInMs(): number {
    const { progress, isRealKafka } = this.context;
    if (!isRealKafka && this.version !== this.last.version && !this.isBackingOff) return 0;
    if (!isRealKafka && this.condition.readsClusterOnly && !this.doesIo) return Number.POSITIVE_INFINITY;
    if (progress.count !== this.last.progress) this.pollMs = POLL_MS.first;
    return this.last.realTime + this.pollMs - realNow();
  }

  private noteChecked(): void {
    const { driver, progress, isRealKafka } = this.context;
    const time = driver.clock.now();
    const isPoll = isRealKafka || this.version === this.last.version;
    this.pollMs = isPoll ? Math.min(this.pollMs * 1.5, POLL_MS.last) : POLL_MS.first;
    if (progress.count !== this.last.progress) this.lastProgressTime = time;
    this.last = { version: this.version, progress: progress.count, time, realTime: realNow() };
    driver.wake();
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

export function isPromiseLike<T>(value: T | PromiseLike<T>): value is PromiseLike<T> {
  return typeof (value as PromiseLike<T> | undefined)?.then === 'function';
}
