import type { DeadlineOptions, Timer } from '../../base/clock.js';
import type { ProcessClock } from '../processes/process-host.js';
import { Deadline, type Lanes, type Mover } from './deadline.js';
import { afterRealTime } from './real-time.js';
import { Scheduler } from './scheduler.js';
import type { TimeSource } from './time-source.js';

const ROUND_TRIP_MS = 1;

/** Whoever runs the clock's tasks and timers. */
export interface ClockKeeper {
  wake(): void;
  timerWasSet(): void;
  act(task: () => void): void;
}

/** The scheduler, joined to a source of time and to clients that live in real time. */
export class ClusterClock extends Scheduler implements ProcessClock {
  /** Grows whenever anything in the cluster may have changed. */
  version = 0;
  private readonly deadlines = new Set<Deadline>();
  private readonly ownFires = new WeakSet<object>();
  private readonly lanes: Lanes;
  private mover: Mover;
  private placedAtVersion = -1;
  private messagesInFlight = 0;
  private alarm: { at: number; timer: Timer } | undefined;
  private isStopped = false;

  constructor(
    private readonly source: TimeSource,
    private readonly keeper: ClockKeeper,
  ) {
    super(source.now());
    this.mover = this.moverAtRest;
    this.lanes = {
      now: () => this.now(),
      inClusterTime: (delayMs, fire) => this.processTimer(delayMs, this.changing(fire)),
      inRealTime: (delayMs, fire) => afterRealTime(delayMs, () => keeper.act(fire)),
    };
  }

  get skips(): boolean {
    return this.source.moveTo !== undefined;
  }

  get hasMessagesInFlight(): boolean {
    return this.messagesInFlight > 0;
  }

  /** Whether a group is waiting for a member that lives in real time. */
  get awaitsRealTimeMember(): boolean {
    for (const { isInRealTime, options } of this.deadlines)
      if (isInRealTime && options.kind === 'rebalance') return true;
    return false;
  }

  /** Whether the next timer is the cluster's own, rather than a process's or a client's deadline. */
  get isNextTimerOwn(): boolean {
    const fire = this.nextFire;
    return fire !== undefined && this.ownFires.has(fire);
  }

  override now(): number {
    return this.source.now();
  }

  override after(delayMs: number, fire: () => void): Timer {
    const ownFire = this.changing(fire);
    this.ownFires.add(ownFire);
    return this.processTimer(delayMs, ownFire);
  }

  processTimer(delayMs: number, fire: () => void): Timer {
    this.keeper.timerWasSet();
    return super.after(delayMs, fire);
  }

  afterRoundTrip(deliver: () => void): void {
    this.messagesInFlight++;
    this.processTimer(this.skips ? ROUND_TRIP_MS : 0, () => {
      this.messagesInFlight--;
      deliver();
    });
  }

  override deadline(options: DeadlineOptions, fire: () => void): Timer {
    if (!this.skips || this.isStopped) return this.after(options.delayMs, fire);
    const deadline: Deadline = new Deadline(options, this.lanes, fire, () => this.deadlines.delete(deadline));
    this.deadlines.add(deadline);
    deadline.place(this.mover);
    return deadline;
  }

  override defer(task: () => void): void {
    super.defer(task);
    this.keeper.wake();
  }

  /** Puts each deadline in the time that it runs in while `mover` moves the clock, or while nothing does. */
  placeDeadlines(mover: Mover = this.moverAtRest): void {
    if (mover === this.mover && this.placedAtVersion === this.version) return;
    this.mover = mover;
    this.placedAtVersion = this.version;
    for (const deadline of this.deadlines) deadline.place(mover);
  }

  /** Where time moves by itself, has the source ring when the next timer is due. */
  setAlarm(): void {
    const at = this.nextDueAt;
    if (!this.source.alarm || this.isStopped || at === this.alarm?.at) return;
    this.clearAlarm();
    if (at === Number.POSITIVE_INFINITY) return;
    const timer = this.source.alarm(Math.max(0, at - this.now()), () => {
      this.alarm = undefined;
      // A fake clock does not stop to let the event loop turn, so what is due must happen before it ticks on.
      if (this.skips) this.keeper.act(() => this.advanceTo(this.now()));
      else this.keeper.wake();
    });
    this.alarm = { at, timer };
  }

  stop(): void {
    this.isStopped = true;
    this.source.release?.();
    this.clearAlarm();
    for (const deadline of this.deadlines) deadline.cancel();
  }

  protected override moveTo(time: number): void {
    this.clearAlarm();
    this.source.moveTo?.(time);
  }

  /** A test that ticks a fake clock is advancing it. */
  private get moverAtRest(): Mover {
    return this.source.alarm ? 'advance' : 'wait';
  }

  private changing(fire: () => void): () => void {
    return () => {
      this.version++;
      fire();
    };
  }

  private clearAlarm(): void {
    this.alarm?.timer.cancel();
    this.alarm = undefined;
  }
}
