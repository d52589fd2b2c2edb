import { KafkaDoubleError } from '../base/errors.js';
import type { Random } from '../base/random.js';
import type { History } from '../history/history.js';
import type { ApiName, RequestDraft, ResponseBody } from '../kafka/protocol/apis.js';
import type { PendingTimer } from '../sim/processes/process-table.js';
import type { Holds } from '../sim/time/holds.js';
import type { ClusterWaits } from '../sim/waits/cluster-waits.js';
import type { Paces } from '../sim/waits/paces.js';
import type { WaitOptions } from '../sim/waits/wait-options.js';
import type { Target } from '../targets/target.js';
import type { Disturbances } from './disturbances.js';
import type { ReaderWatcher } from './handles/traffic/reader-watcher.js';
import type { InputFaults } from './input-faults.js';
import type { LateWrites } from './late-writes.js';

export type { WaitOptions };

export interface PendingMatcher {
  readonly description: string;
  /** What it found when it last looked. */
  explain(): string | undefined;
}

/** What a sink lacks, or has too often. */
export interface Mismatch {
  /** The first line of the matcher's message. */
  readonly claim: string;
  readonly sink: string;
  /** Set where it says in its own words what went wrong. */
  readonly symptom?: string;
  /** Identities, as they are shown. */
  readonly lost: readonly string[];
  readonly repeated: readonly string[];
  /** Set where a key in Redis is as it should be, but for its lifetime. */
  readonly lacksExpiry?: boolean | undefined;
  /** The topics that it wrote to and no undisturbed run did, such as one for dead letters. */
  readonly otherTopics?: readonly string[];
  /** The options of `explore` that would let it pass. */
  readonly allowedBy?: { readonly expect?: 'at-least-once'; readonly ignore?: string[] };
}

export class BrokerUnreachableError extends KafkaDoubleError {
  override name = 'BrokerUnreachableError';
}

/** What the handles of one cluster are written over. */
export interface Runtime {
  readonly target: Target;
  readonly history: History;
  readonly waits: ClusterWaits;
  readonly random: Random;
  readonly disturbances: Disturbances;
  readonly holds: Pick<Holds, 'active' | 'isActive' | 'keepsRealSpeed'>;
  readonly readers: ReaderWatcher;
  readonly paces: Pick<Paces, 'of' | 'now'>;
  readonly lateWrites: LateWrites;
  readonly inputFaults: InputFaults;
  /** Of the last delivery matcher that failed. */
  mismatch: Mismatch | undefined;
  readonly isTimeSimulated: boolean;
  now(): number;
  /** The same object until something is written, committed or rebalanced. */
  lastChange(): object;
  runningProcesses(): string[];
  /** Whether a process is a child, on whichever clock. */
  isChild(process: string): boolean;
  pendingTimers(): PendingTimer[];
  /** What everyone is doing, with the apps' output and the last events. */
  describeActivity(): string;
  /** Only the latter two. */
  describePast(): string;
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
  /** Whether a process is waiting for the answer to a call that is no poll. */
  isCalling(): boolean;
  /** Makes each call that a process makes of this spy a point. */
  watchSpy(spy: object): void;
  /** Runs a matcher, so that `stop()` can reject if it was not awaited. */
  trackMatcher<T>(matcher: PendingMatcher, run: () => Promise<T>): Promise<T>;
}
