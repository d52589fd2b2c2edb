import { AsyncResource } from 'node:async_hooks';
import type { Timer } from '../../base/clock.js';
import { LIBRARY, nearestCaller } from '../node/call-sites.js';

const LONGEST_DELAY_MS = 2 ** 31 - 1;
/** How late a timer that rides along may be, where no other event comes. */
const RIDE_TIMEOUT_MS = 1000;
/** So many timers of 1 ms in a row are a loop that nothing will end. */
const RUNAWAY_STREAK = 100_000;
/** Such a loop is refused only where it would have to fire this often again, which takes minutes. */
const MOST_FIRINGS_AHEAD = 2_000_000;

const LONG_MS = 60_000;
const PERIOD_SLACK_MS = 1000;
/** Pools give their connections half an hour or more to live. */
const UPKEEP_MS = 1_800_000;

/** What timers need from their process. */
export interface TimerHost {
  readonly time: { now(): number };
  /** Grows with the turns of the event loop. */
  readonly turn: number;
  readonly wasGivenRecords: boolean;
  /** How much more time an `advance` has asked for. */
  readonly demandedMs: number;
  after(delayMs: number, fire: () => void): Timer;
  /** Runs the process's code, unless it is dead, and not before it is resumed. */
  deliver(task: () => void): void;
  setKeepsAlive(resource: object, keepsAlive: boolean): void;
  /** `origin` has the stack of the code that set the last timer. */
  runaway(origin: Error): void;
}

type Callback = (...args: unknown[]) => void;

/** What `setTimeout` returns in a simulated process. It behaves as Node's `Timeout` does. */
export class VirtualTimeout {
  private readonly context = new AsyncResource('KafkaDoubleTimeout', { requireManualDestroy: true });
  private armed: Timer | undefined;
  dueAt = 0;
  /** The turn of the event loop in which it was last set. */
  turn = 0;
  /** Who set it after a record had come. It is noted only for long ones. */
  private setAfterRecordBy: 'app' | 'package' | undefined;
  /** Whether it was set before any record had come, or by the firing of a timer that stems from such a one. */
  private stemsFromStartUp = false;
  private isDue = false;
  private isClosed = false;
  private isRefed = true;
  /** Called once it can no longer fire by itself. */
  onDone: (() => void) | undefined;

  constructor(
    private readonly timers: VirtualTimers,
    private readonly callback: Callback,
    private readonly args: unknown[],
    readonly delayMs: number,
    readonly repeats: boolean,
    /** It was set for a time in the past. */
    readonly isOverdue: boolean,
  ) {}

  // The real clearTimeout, which a module may have captured, clears a timer by setting this to null.
  get _onTimeout(): (() => void) | null {
    return this.isClosed ? null : this.callback;
  }
  set _onTimeout(_cleared: unknown) {
    this.close();
  }

  /** Whether a record may have led to it. What a package does not wait for, or sets for very long, is upkeep. */
  get followsRecords(): boolean {
    return (
      this.setAfterRecordBy === 'app' ||
      (this.setAfterRecordBy === 'package' && this.isRefed && this.delayMs < UPKEEP_MS)
    );
  }

  hasRef(): boolean {
    return this.isRefed;
  }
  ref(): this {
    return this.setRefed(true);
  }
  unref(): this {
    return this.setRefed(false);
  }
  refresh(): this {
    if (!this.isClosed) this.arm(this.delayMs);
    return this;
  }
  close(): this {
    this.isClosed = true;
    this.disarm();
    return this;
  }
  [Symbol.dispose](): void {
    this.close();
  }
  [Symbol.toPrimitive](): number {
    return this.timers.identify(this);
  }

  arm(delayMs: number): void {
    const { host, firing } = this.timers;
    if (this.armed) this.armed.cancel();
    else {
      this.timers.armed.add(this);
      host.setKeepsAlive(this, this.isRefed);
    }
    this.dueAt = host.time.now() + delayMs;
    this.turn = host.turn;
    const parent = firing?.stemsFromStartUp ? firing : undefined;
    this.stemsFromStartUp = !host.wasGivenRecords || parent !== undefined;
    // A cron job sets its next timer as the last one fires, and is an interval in all but name.
    const isPeriodic = parent !== undefined && Math.abs(parent.delayMs - delayMs) < PERIOD_SLACK_MS;
    const mayBeRetry = delayMs > LONG_MS && host.wasGivenRecords && !isPeriodic;
    this.setAfterRecordBy = !mayBeRetry ? undefined : LIBRARY.test(nearestCaller()) ? 'package' : 'app';
    this.isDue = false;
    this.armed = host.after(delayMs, this.comeDue);
  }

  /** Sets it again for the same moment, after the process has changed the kind of time that it lives in. */
  rearm(): void {
    this.arm(Math.max(0, this.dueAt - this.timers.host.time.now()));
  }

  call(): void {
    this.context.runInAsyncScope(this.callback, this, ...this.args);
  }

  private readonly comeDue = (): void => {
    this.isDue = true;
    this.timers.host.deliver(this.fireIfDue);
  };

  /** A paused process gets it later, and may have cleared or refreshed it by then. */
  private readonly fireIfDue = (): void => {
    if (!this.isDue) return;
    if (this.repeats) this.arm(this.delayMs);
    else this.disarm();
    this.timers.fire(this);
  };

  private disarm(): void {
    if (!this.armed) return;
    this.armed.cancel();
    this.armed = undefined;
    this.isDue = false;
    this.timers.forget(this);
    this.onDone?.();
  }

  private setRefed(isRefed: boolean): this {
    this.isRefed = isRefed;
    this.timers.host.setKeepsAlive(this, isRefed && this.armed !== undefined);
    return this;
  }
}

/** The timers of one simulated process. */
export class VirtualTimers {
  readonly armed = new Set<VirtualTimeout>();
  private readonly ids = new Map<VirtualTimeout, number>();
  /** Overdue timers that keep setting themselves again. Each would fire every millisecond, to find nothing changed. */
  private readonly riders = new Set<VirtualTimeout>();
  firing: VirtualTimeout | undefined;
  private nextId = 1;
  private readonly streak = { length: 0, lastAt: 0 };
  private runawayOrigin: Error | undefined;

  constructor(readonly host: TimerHost) {}

  set(callback: Callback, delay: unknown, args: unknown[], repeats: boolean): VirtualTimeout {
    const requestedMs = Number(delay);
    const delayMs = requestedMs >= 1 && requestedMs <= LONGEST_DELAY_MS ? Math.trunc(requestedMs) : 1;
    const isOverdue = requestedMs < 0 && !repeats;
    const timeout = new VirtualTimeout(this, callback, args, delayMs, repeats, isOverdue);
    const rides = isOverdue && this.firing?.isOverdue === true;
    timeout.arm(rides ? RIDE_TIMEOUT_MS : delayMs);
    if (rides) this.riders.add(timeout);
    else if (delayMs === 1 && (repeats || this.streak.length > RUNAWAY_STREAK - 10)) this.runawayOrigin = new Error();
    return timeout;
  }

  /** Those that fire once: each is something that the app still means to do. */
  get oneOff(): VirtualTimeout[] {
    return [...this.armed].filter(({ repeats, isOverdue }) => !repeats && !isOverdue);
  }

  /** Takes a timer or its number. False for what is not this process's. */
  clear(timer: unknown): boolean {
    const found = typeof timer === 'object' ? timer : [...this.ids].find(([, id]) => id === Number(timer))?.[0];
    return found instanceof VirtualTimeout && Boolean(found.close());
  }

  clearAll(): void {
    for (const timeout of [...this.armed]) timeout.close();
  }

  rearmAll(): void {
    for (const timeout of [...this.armed]) timeout.rearm();
  }

  /** Something happened in the process, so the timers that ride along get their turn. */
  noteEvent(): void {
    if (this.riders.size === 0) return;
    for (const rider of this.riders) rider.arm(1);
    this.riders.clear();
  }

  identify(timeout: VirtualTimeout): number {
    const id = this.ids.get(timeout) ?? this.nextId++;
    this.ids.set(timeout, id);
    return id;
  }

  forget(timeout: VirtualTimeout): void {
    this.armed.delete(timeout);
    this.riders.delete(timeout);
    this.ids.delete(timeout);
    this.host.setKeepsAlive(timeout, false);
  }

  fire(timeout: VirtualTimeout): void {
    if (!timeout.isOverdue && !timeout.repeats) this.noteEvent();
    if (timeout.delayMs === 1 && this.extendStreak() >= RUNAWAY_STREAK && this.host.demandedMs > MOST_FIRINGS_AHEAD) {
      this.host.runaway(this.runawayOrigin ?? new Error());
      return;
    }
    this.firing = timeout;
    try {
      timeout.call();
    } finally {
      this.firing = undefined;
    }
  }

  private extendStreak(): number {
    const now = this.host.time.now();
    const { streak } = this;
    streak.length = now - streak.lastAt > 1 ? 1 : streak.length + now - streak.lastAt;
    streak.lastAt = now;
    return streak.length;
  }
}
