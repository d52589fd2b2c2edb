import { firstIndexWhere } from './search.js';

export const OFFSET_ENTRY_BYTES = 8;
export const TIME_ENTRY_BYTES = 12;

/** A segment's latest timestamp so far, and the last offset of the first batch that had it. */
export interface TimeEntry {
  readonly timestamp: number;
  readonly offset: number;
}

/** What Kafka's two sparse index files would hold. A full one rolls its segment. */
export class SegmentIndex {
  readonly offsets: { readonly offset: number; readonly position: number }[] = [];
  readonly times: TimeEntry[] = [];
  private unindexedBytes = 0;

  constructor(
    private readonly intervalBytes: number,
    private readonly maxBytes: number,
  ) {}

  /** The time index saves one entry for when its segment is closed. */
  get isFull(): boolean {
    const hasRoom = (count: number, entryBytes: number) => count * entryBytes <= this.maxBytes;
    return !hasRoom(this.offsets.length + 1, OFFSET_ENTRY_BYTES) || !hasRoom(this.times.length + 2, TIME_ENTRY_BYTES);
  }

  append(offset: number, position: number, sizeInBytes: number, latest: TimeEntry): void {
    if (this.unindexedBytes > this.intervalBytes) {
      this.offsets.push({ offset, position });
      this.noteTime(latest);
      this.unindexedBytes = 0;
    }
    this.unindexedBytes += sizeInBytes;
  }

  /** The offset of the first entry at or after `position`. */
  offsetAfter(position: number): number | undefined {
    return this.offsets[firstIndexWhere(this.offsets, (entry) => entry.position >= position)]?.offset;
  }

  noteTime(latest: TimeEntry): void {
    if (latest.timestamp > (this.times.at(-1)?.timestamp ?? -1)) this.times.push(latest);
  }

  truncateTo(endOffset: number): void {
    for (const entries of [this.offsets, this.times]) {
      entries.length = firstIndexWhere<{ offset: number }>(entries, ({ offset }) => offset >= endOffset);
    }
    this.unindexedBytes = 0;
  }
}
