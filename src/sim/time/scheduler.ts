import type { Clock, DeadlineOptions, Timer } from '../../base/clock.js';
import { TimerQueue } from './timer-queue.js';

/** Virtual time. Nothing happens until it is told to run its tasks or to move. */
export class Scheduler implements Clock {
  private readonly timers = new TimerQueue();
  private readonly tasks: (() => void)[] = [];
  private tasksDone = 0;
  isFlushing = false;

  constructor(private time: number) {}

  now(): number {
    return this.time;
  }

  after(delayMs: number, fire: () => void): Timer {
    return this.timers.add(this.now() + Math.max(0, delayMs), fire);
  }

  /** With no real time to turn to, a deadline is a timer like any other. */
  deadline({ delayMs }: DeadlineOptions, fire: () => void): Timer {
    return this.after(delayMs, fire);
  }

  defer(task: () => void): void {
    this.tasks.push(task);
  }

  get hasTasks(): boolean {
    return this.tasksDone < this.tasks.length;
  }

  /** When the next timer is due, or Infinity. */
  get nextDueAt(): number {
    return this.timers.first?.dueAt ?? Number.POSITIVE_INFINITY;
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

  /** Moves to the next timer and fires it, unless it is due after `limit`. */
  fireNext(limit: number): boolean {
    const timer = this.nextDueAt <= limit ? this.timers.shift() : undefined;
    if (!timer) return false;
    if (timer.dueAt > this.now()) this.moveTo(timer.dueAt);
    timer.fire();
    this.flush();
    return true;
  }

  /** Fires every timer up to `time`, and stops there. */
  advanceTo(time: number): void {
    this.flush();
    while (this.fireNext(time));
    if (time > this.now()) this.moveTo(time);
  }

  protected get nextFire(): (() => void) | undefined {
    return this.timers.first?.fire;
  }

  protected moveTo(time: number): void {
    this.time = time;
  }
}
