import type { Timer } from '../../base/clock.js';
import { formatDuration } from '../../base/duration.js';
import { WaitTimeoutError } from '../../base/errors.js';
import type { Chooser } from '../events/event.js';
import { contextSwitches, outsideProcesses } from '../node/current-process.js';
import { asyncActivity } from '../node/patches.js';
import { ClusterClock } from './cluster-clock.js';
import type { Mover } from './deadline.js';
import { Demands } from './demand.js';
import { describeHold, type Hold, Holds } from './holds.js';
import { Lag } from './lag.js';
import { LONGEST_HOLD_MS, Pacer, type Speed } from './pacer.js';
import { afterRealTime, onNextTurn } from './real-time.js';
import { Stopwatch, TICK_MS } from './stopwatch.js';
import type { TimeSource } from './time-source.js';

/** So that real sockets and timers are served even while the clock races. */
const STEPS_PER_TURN = 200;
/** An immediate, or a write on loopback, is over after so many turns of the event loop. */
const QUICK_TURNS = 3;

/** What the driver must know of processes and clients. */
export interface Workload {
  /** Notices a process that has run out of work, or is gone, where no event tells. True if that is news. */
  reap(): boolean;
  /** Whether a client that lives in real time has spoken so lately that it may only be backing off. */
  hasActiveRealTimeClient(): boolean;
  /** Whether a child is running whose timers need the cluster's time to pass. */
  hasChildOnClock(): boolean;
  /** Fails the test. */
  fail(error: Error): void;
  /** As `fail`, for an error in the cluster's own code. */
  failByBug(error: unknown): void;
}

/**
 * Runs a cluster one event at a time. Each step comes once promises have settled, and does one thing: the cluster's
 * tasks, an event that is due, a look at what is being waited for, or a jump to the next event.
 */
export class Driver {
  readonly clock: ClusterClock;
  readonly demands = new Demands(() => this.wake());
  readonly holds = new Holds(() => this.wake());
  readonly stopwatch = new Stopwatch();
  /** Grows with every event, of the cluster or of a process. */
  steps = 0;
  /** Counts the turns of the event loop in which it has run. */
  turns = 0;
  /** Grows whenever the clock skips. */
  skips = 0;
  speed: Speed = 'skipping';
  private readonly pacer = new Pacer(() => this.stopwatch.read());
  private readonly lag = new Lag();
  private state: 'asleep' | 'awake' | 'stopped' = 'asleep';
  /** What has woken it during this step. */
  private wokenBy: 'nothing' | 'timer' | 'change' = 'nothing';
  private turnsSinceChange = 0;
  private lastStepOfTurn = 0;
  private nap: Timer | undefined;

  constructor(
    source: TimeSource,
    private readonly workload: Workload,
    chooser?: Chooser,
  ) {
    this.clock = new ClusterClock(source, this, chooser);
  }

  /** Something has changed that may call for a step. */
  readonly wake = (): void => {
    this.wokenBy = 'change';
    this.turnsSinceChange = 0;
    this.requestTurn();
  };

  timerWasSet(): void {
    if (this.wokenBy === 'nothing') this.wokenBy = 'timer';
    this.requestTurn();
  }

  /** Runs a task in the cluster now, with all that it defers. An error in it fails the test, not the Node process. */
  readonly act = (task: () => void): void => {
    this.steps++;
    this.clock.version++;
    this.look(task);
  };

  /** As `act`, for a task that changes nothing. */
  readonly look = (task: () => void): void => {
    outsideProcesses(() => {
      this.clock.tellFollowers();
      this.attempt(task);
      while (this.clock.hasTasks && !this.clock.isFlushing) this.attempt(() => this.clock.flush());
      if (this.clock.skips) this.clock.setAlarm();
    });
    this.wake();
  };

  stop(): void {
    this.state = 'stopped';
    this.nap?.cancel();
    this.clock.stop();
  }

  private readonly requestTurn = (): void => {
    if (this.state !== 'asleep') return;
    this.state = 'awake';
    onNextTurn(this.turn);
  };

  private readonly turn = (): void => {
    if (this.state === 'stopped') return;
    this.nap?.cancel();
    this.nap = undefined;
    this.turns++;
    const hasMore = this.takeSteps();
    this.clock.tellFollowers();
    if (this.state === 'awake') this.state = 'asleep';
    if (hasMore || this.wokenBy !== 'nothing') this.requestTurn();
    else this.clock.setAlarm();
  };

  /** Most timers find nothing to do. Nothing then needs to settle, and the next step can follow in the same turn. */
  private takeSteps(): boolean {
    const activity = asyncActivity();
    const activityBefore = activity?.count;
    this.lastStepOfTurn = this.steps + STEPS_PER_TURN;
    let hasMore = true;
    for (let count = 0; hasMore && count < STEPS_PER_TURN && this.steps < this.lastStepOfTurn; count++) {
      this.wokenBy = 'nothing';
      try {
        hasMore = this.step();
      } catch (error) {
        this.workload.failByBug(error);
      }
      if (activity === undefined || activity.count !== activityBefore) break;
    }
    return hasMore;
  }

  /** True if there may be more to do at once. */
  private step(): boolean {
    const { clock, demands } = this;
    if (clock.hasTasks) {
      this.act(() => {});
      return true;
    }
    const holds = this.holds.active();
    if (holds.length > 0) this.watchHolds(holds);
    // Only with a child, whose runs do not repeat exactly anyway.
    const isLate =
      holds.length > 0 && this.workload.hasChildOnClock() && this.lag.isTooLarge(clock.now(), this.stopwatch.read());
    this.speed = clock.skips ? this.pacer.speedFor(holds, demands.mover, isLate) : 'real';
    if (this.speed === 'stopped') return false;

    clock.endCause();
    if (clock.fireNext(clock.now()) || this.workload.reap()) {
      this.steps++;
      return true;
    }
    if (demands.keepsRealTime) this.catchUp();
    const state = demands.poll();
    return (
      state === 'acted' || (clock.skips && this.moveOn(state === 'checking' && !(isLate && this.speed === 'real')))
    );
  }

  /** Looks again at holds whose end no event tells, and fails the test on one that does not end. */
  private watchHolds(holds: readonly Hold[]): void {
    const isPolled = holds.some((hold) => hold.isActive);
    if (isPolled && this.turnsSinceChange++ < QUICK_TURNS) this.timerWasSet();
    else this.napFor(isPolled ? 1 : TICK_MS);
    if (this.demands.size === 0) return;
    const limitMs = Math.max(LONGEST_HOLD_MS, ...[...this.demands].map((demand) => demand.holdLimitMs ?? 0));
    const overdue = this.pacer.overdue(holds, limitMs);
    if (!overdue) return;
    const advice = 'The clock may not skip past it. If it needs longer, raise realTimeout.';
    this.workload.fail(
      new WaitTimeoutError(`${describeHold(overdue)}, after ${formatDuration(limitMs)} of real time. ${advice}`),
    );
  }

  /** A check follows each request, so a clock that moved only between checks would fall behind a busy client. */
  private catchUp(): void {
    const { clock, demands } = this;
    const [now, next] = [clock.now(), clock.nextDueAt];
    const roomMs = Math.min(next - 1, demands.survey(now, next).limit) - now;
    if (clock.skips && demands.mover === 'wait' && roomMs > 0) clock.advanceTo(now + this.pacer.grantMs(roomMs));
  }

  private moveOn(isChecking: boolean): boolean {
    const { clock, demands } = this;
    const { mover } = demands;
    clock.placeDeadlines(mover);
    const now = clock.now();
    const next = clock.nextDueAt;
    const isForMessage = clock.hasMessagesInFlight;
    const { isWanted, limit, watchesProcesses } = demands.survey(now, next);
    // A test may await a child in any way, as it would a deployed app, so its time never stands still for long.
    const isDrifting = !isWanted && !isChecking && (this.workload.hasChildOnClock() || demands.keepsRealTime);
    if (!isForMessage && next > now && (!isWanted || isChecking) && !isDrifting) {
      if (!demands.keepsRealTime) this.pacer.reset();
      return false;
    }
    const stop = Math.min(next, limit);
    const isJump = !isForMessage && stop > now;
    const isPaced = isJump && (isDrifting || this.speed === 'real' || this.waitsForRealTimeClients(mover, stop));
    if (isPaced) {
      const grantedMs = this.pacer.grantMs(stop - now);
      if (now + grantedMs < stop) {
        clock.advanceTo(now + grantedMs);
        this.napFor(Math.min(stop - now - grantedMs, TICK_MS));
        return false;
      }
    } else if (isJump) {
      this.pacer.reset();
      this.skips++;
    }
    if (isJump && !isPaced && !watchesProcesses && next < limit) {
      contextSwitches.looping(() => this.fireIdleTimers(limit));
    } else {
      if (!clock.fireNext(stop)) clock.advanceTo(stop);
      this.steps++;
    }
    return true;
  }

  /**
   * Fires the next timer, and those before `limit` for as long as they change nothing. An idle client has ten a second on
   * each connection, and after each of those a whole step would decide the same again.
   */
  private fireIdleTimers(limit: number): void {
    const { clock } = this;
    const { version } = clock;
    const activity = asyncActivity();
    const activityBefore = activity?.count;
    do {
      clock.fireNext(limit);
      this.steps++;
      if (!activity || activity.count !== activityBefore) return;
      if (this.wokenBy === 'change' || clock.version !== version) return;
    } while (this.steps < this.lastStepOfTurn && clock.nextDueAt < limit && clock.next?.label.kind !== 'cluster');
  }

  /** A wait must not fence a broker or shrink an ISR between two requests of a client that is merely slow. */
  private waitsForRealTimeClients(mover: Mover | undefined, stop: number): boolean {
    const { clock } = this;
    if (mover !== 'wait') return false;
    const reachesOwnTimer = clock.next?.label.kind === 'cluster' && clock.nextDueAt <= stop;
    return clock.awaitsRealTimeMember || (reachesOwnTimer && this.workload.hasActiveRealTimeClient());
  }

  /** The first nap of a turn stands, which is that for holds where there are any. */
  private napFor(ms: number): void {
    this.nap ??= afterRealTime(ms, this.requestTurn);
  }

  private attempt(task: () => void): void {
    try {
      task();
    } catch (error) {
      this.workload.failByBug(error);
    }
  }
}
