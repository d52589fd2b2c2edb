import type { DeadlineOptions, Timer } from '../../base/clock.js';
import type { Chooser, EventLabel } from '../events/event.js';
import { DEADLINE, Scheduler } from '../events/scheduler.js';
import { Deadline, type Lanes, type Mover } from './deadline.js';
import { afterRealTime } from './real-time.js';
import type { TimeSource } from './time-source.js';

const ROUND_TRIP_MS = 1;
const MESSAGE: EventLabel = { kind: 'message' };

/** What runs the clock's tasks and events. */
export interface ClockDriver {
  wake(): void;
  timerWasSet(): void;
  act(task: () => void): void;
}

/** The scheduler, joined to a source of time and to clients that live in real time. */
export class ClusterClock extends Scheduler {
  /** Grows whenever anything in the cluster may have changed. */
  version = 0;
  /** Each is told the time before a call can be sent: as the cluster acts, and before the test's code runs. */
  readonly followers = new Set<() => void>();
  private readonly deadlines = new Set<Deadline>();
  private readonly lanes: Lanes;
  private mover: Mover;
  private placedAtVersion = -1;
  private messagesInFlight = 0;
  private alarm: { at: number; timer: Timer } | undefined;
  private isStopped = false;

  constructor(
    private readonly source: TimeSource,
    private readonly driver: ClockDriver,
    chooser?: Chooser,
  ) {
    super(source.now(), chooser);
    this.mover = this.moverAtRest;
    this.lanes = {
      now: () => this.now(),
      inClusterTime: (delayMs, fire) => this.schedule(DEADLINE, delayMs, this.changing(fire)),
      inRealTime: (delayMs, fire) => afterRealTime(delayMs, () => driver.act(fire)),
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

  override now(): number {
    return this.source.now();
  }

  override after(delayMs: number, fire: () => void): Timer {
    return super.after(delayMs, this.changing(fire));
  }

  /** An event that by itself changes nothing in the cluster. */
  override schedule(label: EventLabel, delayMs: number, fire: () => void): Timer {
    this.driver.timerWasSet();
    return super.schedule(label, delayMs, fire);
  }

  /** Delivers a message. The clock moves for it even while nobody waits. */
  afterRoundTrip(deliver: () => void, label = MESSAGE): void {
    this.messagesInFlight++;
    this.schedule(label, this.skips ? ROUND_TRIP_MS : 0, () => {
      this.messagesInFlight--;
      deliver();
    });
  }

  override deadline(options: DeadlineOptions, fire: () => void): Timer {
    if (!this.skips || this.isStopped) return this.after(options.delayMs, fire);
    const [poller] = options.kind === 'poll' ? options.owners() : [];
    const delayMs = poller?.lengthOfPoll?.(options.delayMs) ?? options.delayMs;
    const deadline: Deadline = new Deadline(
      delayMs === options.delayMs ? options : { ...options, delayMs },
      this.lanes,
      fire,
      () => this.deadlines.delete(deadline),
    );
    this.deadlines.add(deadline);
    deadline.place(this.mover);
    return deadline;
  }

  override defer(task: () => void): void {
    super.defer(task);
    this.driver.wake();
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
      if (this.skips) this.driver.act(() => this.advanceTo(this.now()));
      else this.driver.wake();
    });
    this.alarm = { at, timer };
  }

  tellFollowers(): void {
    for (const follow of this.followers) follow();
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
