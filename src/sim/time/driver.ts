import type { Timer } from '../../base/clock.js';
import { outsideProcesses } from '../node/current-process.js';
import { asyncActivity } from '../node/patches.js';
import { ClusterClock } from './cluster-clock.js';
import type { Mover } from './deadline.js';
import { afterRealTime, onNextTurn, realNow } from './real-time.js';
import type { TimeSource } from './time-source.js';

/** Someone who wants time to pass. */
export interface Demand {
  readonly mover: Mover;
  /** The clock stops here for it. */
  readonly limit: number;
  /** Whether the clock goes to the limit even when no timer leads there. */
  readonly wantsLimit: boolean;
  /** Whether a timer that changes nothing in the cluster may still be what it waits for. */
  readonly watchesProcesses: boolean;
  /** Called whenever all is still. After `acted` the event loop turns. While `holding`, time does not skip. */
  poll(): 'acted' | 'holding' | 'idle';
  abort(error: unknown): void;
}

/** So that real sockets and timers are served even while the clock races. */
const STEPS_PER_TURN = 200;
/** A real-time client that has been silent for less than this may only be backing off. */
const REAL_TIME_SILENCE_MS = 1200;

/** What the driver must know of processes and clients. */
export interface Workload {
  holdMs(): number | undefined;
  paceMs(): number;
  reap(): boolean;
  /** The real time at which a client that lives in real time last did something. */
  lastRealTimeActionAt(): number;
}

/**
 * Runs a cluster one event at a time. Each step comes once promises have settled, and does one thing: the cluster's
 * tasks, a timer that is due, a look at what is being waited for, or a jump to the next timer.
 */
export class Driver {
  readonly clock: ClusterClock;
  readonly demands = new Set<Demand>();
  /** Grows with every event, of the cluster or of a process. */
  steps = 0;
  /** The real time at which the clock last skipped. */
  lastSkipAt = 0;
  /** Whether time stands still for a process's real work. */
  isHeld = false;
  private isAwake = false;
  private wasWoken = false;
  /** Whether anything but the setting of a timer has woken it in this step. */
  private wasStirred = false;
  private lastStepOfTurn = 0;
  private hasSkipped = false;
  private isStopped = false;
  private nap: Timer | undefined;
  /** While the clock may go no faster than real time: the real time that its present reading stands for. */
  private pacedAt: number | undefined;

  constructor(
    source: TimeSource,
    private readonly workload: Workload,
    private readonly fail: (error: unknown) => void,
  ) {
    this.clock = new ClusterClock(source, this);
  }

  readonly wake = (): void => {
    this.wasStirred = true;
    this.timerWasSet();
  };

  timerWasSet(): void {
    this.wasWoken = true;
    if (this.isAwake || this.isStopped) return;
    this.isAwake = true;
    onNextTurn(this.turn);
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
      this.attempt(task);
      while (this.clock.hasTasks && !this.clock.isFlushing) this.attempt(() => this.clock.flush());
      if (this.clock.skips) this.clock.setAlarm();
    });
    this.wake();
  };

  add(demand: Demand): void {
    this.demands.add(demand);
    this.wake();
  }

  remove(demand: Demand): void {
    this.demands.delete(demand);
    this.wake();
  }

  abortAll(error: unknown): void {
    for (const demand of [...this.demands]) demand.abort(error);
  }

  stop(): void {
    this.isStopped = true;
    this.nap?.cancel();
    this.clock.stop();
  }

  private readonly turn = (): void => {
    if (this.isStopped) return;
    this.nap?.cancel();
    this.nap = undefined;
    let hasMore = true;
    const activity = asyncActivity();
    const activityBefore = activity?.count;
    this.lastStepOfTurn = this.steps + STEPS_PER_TURN;
    // Most timers find nothing to do. Nothing then needs to settle, and the next step can follow at once.
    for (let count = 0; hasMore && count < STEPS_PER_TURN && this.steps < this.lastStepOfTurn; count++) {
      this.wasWoken = false;
      this.wasStirred = false;
      try {
        hasMore = this.step();
      } catch (error) {
        this.fail(error);
      }
      if (activity === undefined || activity.count !== activityBefore) break;
    }
    if (this.hasSkipped) this.lastSkipAt = realNow();
    this.hasSkipped = false;
    this.isAwake = false;
    if (hasMore || this.wasWoken) this.wake();
    else this.clock.setAlarm();
  };

  /** True if there may be more to do at once. */
  private step(): boolean {
    const { clock, workload } = this;
    if (clock.hasTasks) {
      this.act(() => {});
      return true;
    }
    const holdMs = workload.holdMs();
    if (holdMs === 0) this.wake();
    else if (holdMs !== undefined) this.napFor(holdMs);
    this.isHeld = holdMs !== undefined && clock.skips;
    if (this.isHeld) return false;

    if (clock.fireNext(clock.now()) || workload.reap()) {
      this.steps++;
      return true;
    }
    let isChecking = false;
    for (const demand of this.demands) {
      const state = demand.poll();
      if (state === 'acted') return true;
      isChecking ||= state === 'holding';
    }
    return clock.skips && this.skip(isChecking);
  }

  private skip(isChecking: boolean): boolean {
    const { clock } = this;
    const mover = this.mover();
    clock.placeDeadlines(mover);
    const now = clock.now();
    const next = clock.nextDueAt;
    const isForMessage = clock.hasMessagesInFlight;

    let wanted = isForMessage || next <= now ? next : undefined;
    let limit = Number.POSITIVE_INFINITY;
    let mayCoast = !isForMessage && !isChecking;
    for (const demand of this.demands) {
      mayCoast &&= !demand.watchesProcesses;
      if (demand.limit <= now) continue;
      limit = Math.min(limit, demand.limit);
      if (!isChecking && (next <= demand.limit || demand.wantsLimit)) wanted = next;
    }
    if (wanted === undefined) return false;
    const stop = Math.min(next, limit);
    if (!isForMessage && stop > now && !this.mayPass(stop - now, mover)) return false;
    if (mayCoast && stop > now && next < limit && this.pacedAt === undefined) this.coast(limit);
    else {
      if (!clock.fireNext(stop)) clock.advanceTo(stop);
      this.steps++;
    }
    return true;
  }

  /**
   * Fires the next timer, and those before `limit` for as long as they stir nothing. An idle client has ten a second on
   * each connection, and after each of those a whole step would decide the same again.
   */
  private coast(limit: number): void {
    const { clock } = this;
    const { version } = clock;
    const activity = asyncActivity();
    const activityBefore = activity?.count;
    do {
      clock.fireNext(limit);
      this.steps++;
      if (!activity || activity.count !== activityBefore || this.wasStirred || clock.version !== version) return;
    } while (this.steps < this.lastStepOfTurn && clock.nextDueAt < limit && !clock.isNextTimerOwn);
  }

  /** Whether `ms` may pass now. If it is too early for that, a nap is set. */
  private mayPass(ms: number, mover: Mover | undefined): boolean {
    const paceMs = Math.max(this.workload.paceMs(), mover === 'wait' ? this.paceForRealTimeClientsMs(ms) : 0);
    if (paceMs <= 0) {
      this.pacedAt = undefined;
      this.hasSkipped = true;
      return true;
    }
    const now = realNow();
    this.pacedAt ??= now;
    const earlyMs = this.pacedAt + ms - now;
    if (earlyMs > 0) this.napFor(Math.min(earlyMs, paceMs));
    else this.pacedAt += ms;
    return earlyMs <= 0;
  }

  /** A wait must not fence a broker or shrink an ISR between two requests of a client that is merely slow. */
  private paceForRealTimeClientsMs(ms: number): number {
    const { clock } = this;
    if (clock.awaitsRealTimeMember) return Number.POSITIVE_INFINITY;
    const reachesOwnTimer = clock.isNextTimerOwn && clock.nextDueAt <= clock.now() + ms;
    return reachesOwnTimer ? this.workload.lastRealTimeActionAt() + REAL_TIME_SILENCE_MS - realNow() : 0;
  }

  private mover(): Mover | undefined {
    let mover: Mover | undefined;
    for (const demand of this.demands) if (mover !== 'advance') mover = demand.mover;
    return mover;
  }

  private napFor(ms: number): void {
    this.nap?.cancel();
    this.nap = afterRealTime(ms, this.wake);
  }

  private attempt(task: () => void): void {
    try {
      task();
    } catch (error) {
      this.fail(error);
    }
  }
}
