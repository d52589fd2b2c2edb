import { KafkaDoubleError } from '../base/errors.js';
import type { Random } from '../base/random.js';
import type { History } from '../history/history.js';
import type { ApiName, RequestDraft, ResponseBody } from '../kafka/protocol/apis.js';
import type { WaitOptions } from '../sim/waits/wait-options.js';
import type { Target } from '../targets/target.js';
import type { Disturbances } from './disturbances.js';

export type { WaitOptions };

export interface Condition<T> {
  /** Completes "Gave up waiting for …". */
  readonly description: string;
  /** Holds once it neither throws nor returns false. It must only read. */
  check(): T | Promise<T>;
  /** Set where it reads nothing but the cluster, so that it need be asked only after something happened there. */
  readonly readsClusterOnly?: boolean;
  /** Set where it reads something else too, but only the cluster's clients can change that. */
  readonly isSelfContained?: boolean;
  /** Set where noticing a few milliseconds late does no harm, so that it need not be asked after each round trip. */
  readonly isPatient?: boolean;
  /** Whether an error from `check` is final, and ends the wait at once. */
  isFatal?(error: unknown): boolean;
}

/** Everything that moves time. Waits skip idle time, and several at once share one driver. */
export interface Waits {
  /** Rejects with `WaitTimeoutError`, whose `cause` is the last thing that the check threw. */
  until<T>(condition: Condition<T>, options?: WaitOptions): Promise<T>;
  /** Moves time only while the promise is pending. */
  wait<T>(promise: PromiseLike<T>, description: string, options?: WaitOptions): Promise<T>;
  /** Lets so much cluster time pass, as a wait does. */
  sleep(ms: number): Promise<void>;
  /** Lets the system run on for `quiet`, whatever happens meanwhile. Returns at once while a rule holds something. */
  linger(options?: WaitOptions): Promise<void>;
  /** Until nothing was written, committed or rebalanced for `quiet`. */
  untilQuiet(options?: WaitOptions): Promise<void>;
}

export interface PendingMatcher {
  readonly description: string;
  /** What it found when it last looked. */
  explain(): string | undefined;
}

export class BrokerUnreachableError extends KafkaDoubleError {
  override name = 'BrokerUnreachableError';
}

/** What the handles of one cluster are written over. */
export interface Runtime {
  readonly target: Target;
  readonly history: History;
  readonly waits: Waits;
  readonly random: Random;
  readonly disturbances: Disturbances;
  now(): number;
  /** Throws once the cluster has stopped. */
  assertNotStopped(): void;
  /**
   * The harness's own request to a broker, at the newest version that both know unless one is given. It passes no
   * fault, leaves no history, ignores isolation from clients, and never moves the clock, so one that may be delayed
   * belongs in `waits.wait`. Rejects with `BrokerUnreachableError`.
   */
  call<A extends ApiName>(brokerId: number, api: A, draft: RequestDraft<A>, version?: number): Promise<ResponseBody<A>>;
  /** The address that `kafka.brokers` lists for a broker. */
  addressOf(brokerId: number): string;
  /** Silences a broker's client connections, present and future, or lets them go on. */
  setClientIsolation(brokerId: number, isolated: boolean): void;
  /** Whether a rule is holding a request, a response, a point or a step. */
  isHolding(): boolean;
  /** Runs a matcher, so that `stop()` can reject if it was not awaited. */
  trackMatcher<T>(matcher: PendingMatcher, run: () => Promise<T>): Promise<T>;
}
