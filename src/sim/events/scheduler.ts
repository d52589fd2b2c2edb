import type { Clock, DeadlineOptions, Timer } from '../../base/clock.js';
import type { Chooser, EventLabel, ScheduledEvent } from './event.js';
import { type Entry, EventQueue } from './event-queue.js';

export const CLUSTER_TIMER: EventLabel = { kind: 'cluster' };
export const DEADLINE: EventLabel = { kind: 'deadline' };

/** Virtual time: one queue of labelled events. Nothing happens until it is told to run its tasks or to move. */
export class Scheduler implements Clock {
  private readonly queue = new EventQueue();
  private readonly tasks: (() => void)[] = [];
  private tasksDone = 0;
  private cause: number | undefined;
  isFlushing = false;

  constructor(
    private time: number,
    private readonly chooser?: Chooser,
  ) {}

  now(): number {
    return this.time;
  }

  schedule(label: EventLabel, delayMs: number, fire: () => void): Timer {
    return this.queue.add(this.now() + Math.max(0, delayMs), label, this.cause, fire);
  }

  after(delayMs: number, fire: () => void): Timer {
    return this.schedule(CLUSTER_TIMER, delayMs, fire);
  }

  /** With no real time to turn to, a deadline is an event like any other. */
  deadline({ delayMs }: DeadlineOptions, fire: () => void): Timer {
    return this.schedule(DEADLINE, delayMs, fire);
  }

  defer(task: () => void): void {
    this.tasks.push(task);
  }

  get hasTasks(): boolean {
    return this.tasksDone < this.tasks.length;
  }

  get next(): ScheduledEvent | undefined {
    return this.queue.first;
  }

  /** When the next event is due, or Infinity. */
  get nextDueAt(): number {
    return this.queue.first?.dueAt ?? Number.POSITIVE_INFINITY;
  }

  /** Runs deferred tasks, and those that they defer, until none is left. */
  flush(): void {
    if (this.isFlushing || !this.hasTasks) return;
    this.isFlushing = true;
    try {
      while (this.hasTasks) this.tasks[this.tasksDone++]?.();
      this.tasks.length = 0;
      this.tasksDone = 0;
    } finally {
      this.isFlushing = false;
    }
  }

  /** Moves to the next event and fires it, unless it is due after `limit`. */
  fireNext(limit: number): boolean {
    const event = this.nextDueAt <= limit ? this.choose() : undefined;
    if (!event) return false;
    this.queue.remove(event);
    if (event.dueAt > this.now()) this.moveTo(event.dueAt);
    // It stays the cause after it returns, since the promises that it settled have yet to run.
    this.cause = event.id;
    event.fire();
    this.flush();
    return true;
  }

  /** The last event has played out. What is scheduled before the next one comes from outside, and has no cause. */
  endCause(): void {
    this.cause = undefined;
  }

  /** Fires every event up to `time`, and stops there. */
  advanceTo(time: number): void {
    this.flush();
    while (this.fireNext(time));
    if (time > this.now()) this.moveTo(time);
  }

  protected moveTo(time: number): void {
    this.time = time;
  }

  private choose(): Entry | undefined {
    if (!this.chooser) return this.queue.first;
    const candidates = this.queue.candidates();
    if (candidates.length < 2) return candidates[0];
    const choice = this.chooser(candidates);
    const chosen = candidates.find((candidate) => candidate === choice);
    if (!chosen) throw new RangeError('The chooser picked an event that may not come next');
    return chosen;
  }
}
