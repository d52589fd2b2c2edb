import type { Timer } from '../../base/clock.js';

export interface QueuedTimer {
  readonly dueAt: number;
  readonly fire: () => void;
}

class Entry implements QueuedTimer, Timer {
  index = 0;

  constructor(
    private readonly queue: TimerQueue,
    readonly dueAt: number,
    readonly fire: () => void,
    /** Breaks ties, so that timers due together fire in the order they were set. */
    private readonly order: number,
  ) {}

  cancel(): void {
    this.queue.remove(this);
  }

  precedes(other: Entry): boolean {
    return this.dueAt < other.dueAt || (this.dueAt === other.dueAt && this.order < other.order);
  }
}

/** A binary heap whose entries know their place, so that a cancelled timer leaves at once and holds no memory. */
export class TimerQueue {
  private readonly heap: Entry[] = [];
  private nextOrder = 0;

  get first(): QueuedTimer | undefined {
    return this.heap[0];
  }

  add(dueAt: number, fire: () => void): Timer {
    const entry = new Entry(this, dueAt, fire, this.nextOrder++);
    this.place(entry, this.rise(entry, this.heap.length));
    return entry;
  }

  shift(): QueuedTimer | undefined {
    const entry = this.heap[0];
    if (entry) this.remove(entry);
    return entry;
  }

  remove(entry: Entry): void {
    if (this.heap[entry.index] !== entry) return;
    const last = this.heap.pop();
    if (last && last !== entry) this.place(last, this.sink(last, this.rise(last, entry.index)));
  }

  /** Moves a free place up until `entry` fits it, and returns where it has got to. */
  private rise(entry: Entry, from: number): number {
    let free = from;
    while (free > 0) {
      const above = (free - 1) >> 1;
      const parent = this.heap[above];
      if (!parent || !entry.precedes(parent)) break;
      this.place(parent, free);
      free = above;
    }
    return free;
  }

  /** As `rise`, downwards. */
  private sink(entry: Entry, from: number): number {
    const { heap } = this;
    let free = from;
    while (free * 2 + 1 < heap.length) {
      const left = heap[free * 2 + 1];
      const right = heap[free * 2 + 2];
      const child = left && right?.precedes(left) ? right : left;
      if (!child?.precedes(entry)) break;
      const below = child.index;
      this.place(child, free);
      free = below;
    }
    return free;
  }

  private place(entry: Entry, index: number): void {
    this.heap[index] = entry;
    entry.index = index;
  }
}
