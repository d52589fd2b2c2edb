import type { Kafka } from '../../api/kafka.js';
import type { FaultControl } from '../../api/views.js';
import { type Baseline, isIgnored } from './baseline.js';
import { differencesOf, EffectsError, type Expectation, mismatchOf, otherSinks, STORES } from './differences.js';
import type { Observation, SavedKey } from './effect.js';
import { plantKey } from './key-probes.js';
import { Observer } from './observer.js';
import { PendingRequests } from './pending-requests.js';
import { StartUpWrites } from './start-up.js';
import { vary } from './variations.js';

/** How long an effect may be late, as one is that waits for a lease to end. It is looked for after each. */
const PATIENCE_MS = [30_000, 90_000, 240_000, 600_000];
const REAL_PATIENCE_MS = [1000, 4000, 10_000];
/** In real time, only for an app that keeps calling its servers, as one does that polls for such a lease. */
const POLLING_PATIENCE_MS = [30_000, 30_000, 60_000, 180_000];
/** A varied run goes on for so much longer, so that what comes with time alone shows. */
const LINGER_MS = 200_000;
/** A write that comes so long after the start may be a timer's. The run then stays for each timer's next turn, up to a limit. */
const TIMERS = { writeAfterMs: 60_000, longestMs: 1_800_000 };

/** What a run is asked to do about its effects. */
export interface OracleRequest extends Expectation {
  /** Absent while it is being learnt. */
  readonly baseline?: Baseline;
  /** From 1, for a run that is to differ from the others in all that should not matter. */
  readonly variation?: number;
  /** For a run that is to begin with this key in place. */
  readonly planted?: SavedKey;
}

/** Judges one run by its effects. */
export class Oracle {
  private readonly observer: Observer;
  private readonly pending: PendingRequests | undefined;
  private readonly startedAt: number;
  private calls = 0;

  constructor(
    kafka: Kafka,
    private readonly control: FaultControl,
    private readonly request: OracleRequest,
    /** Whether waiting would take real time. */
    private readonly isSlow: () => boolean,
  ) {
    const isFirst = !request.baseline && !request.variation && !request.planted;
    this.observer = new Observer(kafka, control, isFirst ? new StartUpWrites(control, isSlow) : undefined);
    this.startedAt = control.runtime.now();
    this.pending = control.runtime.isTimeSimulated ? undefined : new PendingRequests(control.runtime);
    control.runtime.history.onRecord(({ type }) => type === 'call' && this.calls++);
    if (request.variation) vary(control, request.variation);
    if (request.planted) plantKey(control, request.planted);
  }

  /** Gives what it saw while there is no baseline, and otherwise throws if that differs. */
  async conclude(): Promise<Observation | undefined> {
    const { observer, control, request } = this;
    const { runtime } = control;
    const { baseline, variation } = request;
    if (variation && !this.isSlow()) await runtime.waits.sleep(variation * LINGER_MS + this.untilTimersMs(variation));
    await this.pending?.awaitAnswers();
    let seen = await observer.observe();
    if (!baseline) return seen;
    let differences = differencesOf(seen, baseline, request);
    for (const ms of this.patience()) {
      // Of a topic and an HTTP server nothing is ever taken back.
      const mayMend = differences.every(
        ({ kind, sink }) => kind === 'lost' || kind === 'stale' || STORES.includes(sink.kind),
      );
      if (differences.length === 0 || !mayMend || runtime.runningProcesses().length === 0) break;
      await (this.isSlow() ? runtime.waits.runOn({ quiet: ms }) : runtime.waits.sleep(ms));
      seen = await observer.observe();
      differences = differencesOf(seen, baseline, request);
    }
    if (differences.length === 0) return undefined;
    const others = otherSinks(seen, baseline).filter(
      ({ kind, name }) => kind === 'topic' && !isIgnored(request.ignored, name),
    );
    runtime.mismatch = { ...mismatchOf(differences), otherTopics: others.map(({ name }) => name) };
    throw new EffectsError(differences, seen, baseline, runtime.describePast());
  }

  /** For one varied run only, so that a cron job has more turns in it than in the others. */
  private untilTimersMs(variation: number): number {
    if (variation > 1 || this.observer.lastWriteAt < this.startedAt + TIMERS.writeAfterMs) return 0;
    const dues = this.control.runtime.pendingTimers().map(({ dueInMs }) => dueInMs);
    return dues.reduce((latest, ms) => (ms <= TIMERS.longestMs ? Math.max(latest, ms) : latest), 0);
  }

  private *patience(): Generator<number> {
    if (!this.isSlow()) return yield* PATIENCE_MS;
    yield* REAL_PATIENCE_MS.slice(0, -1);
    let calls = this.calls;
    yield* REAL_PATIENCE_MS.slice(-1);
    for (const ms of POLLING_PATIENCE_MS) {
      if (this.calls === calls) return;
      calls = this.calls;
      yield ms;
    }
  }
}
