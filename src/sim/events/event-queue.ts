import type { Timer } from '../../base/clock.js';
import type { EventLabel, ScheduledEvent } from './event.js';

export class Entry implements ScheduledEvent, Timer {
  index = 0;

  constructor(
    private readonly queue: EventQueue,
    readonly id: number,
    readonly dueAt: number,
    readonly label: EventLabel,
    readonly cause: number | undefined,
    readonly fire: () => void,
  ) {}

  cancel(): void {
    this.queue.remove(this);
  }

  precedes(other: Entry): boolean {
    return this.dueAt < other.dueAt || (this.dueAt === other.dueAt && this.id < other.id);
  }
}

/** A binary heap whose entries know their place, so that a cancelled event leaves at once and holds no memory. */
export class EventQueue {
  private readonly heap: Entry[] = [];
  private lastId = 0;

  get first(): Entry | undefined {
    return this.heap[0];
  }

  add(dueAt: number, label: EventLabel, cause: number | undefined, fire: () => void): Timer {
    const entry = new Entry(this, ++this.lastId, dueAt, label, cause, fire);
    this.place(entry, this.rise(entry, this.heap.length));
    return entry;
  }

  /** Of the events that are due first, the oldest of each label. */
  candidates(): Entry[] {
    const dueAt = this.first?.dueAt;
    const tiedFrom = (index: number): Entry[] => {
      const entry = this.heap[index];
      return entry && entry.dueAt === dueAt ? [entry, ...tiedFrom(2 * index + 1), ...tiedFrom(2 * index + 2)] : [];
    };
    const labels = new Set<EventLabel>();
    return tiedFrom(0)
      .sort((a, b) => a.id - b.id)
      .filter(({ label }) => !labels.has(label) && labels.add(label));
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
