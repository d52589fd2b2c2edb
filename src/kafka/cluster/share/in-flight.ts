import type { Timer } from '../../../base/clock.js';
import { Delivery, isComplete, type StateBatch } from './state/state-batches.js';

/** What one member got, or renewed, in one request. It runs out as a whole. */
export interface Lock {
  readonly memberId: string;
  readonly timer: Timer;
  readonly records: Set<InFlightRecord>;
  hasExpired: boolean;
}

/** Records that were first handed out together. As a rule they are handed out together again. */
export interface Span {
  readonly firstOffset: number;
  readonly lastOffset: number;
}

export interface InFlightRecord {
  readonly offset: number;
  deliveryState: number;
  deliveryCount: number;
  /** Absent while it has never been handed out. */
  span?: Span;
  lock?: Lock;
  /** Its new state is on its way to the share coordinator, and may yet be undone. */
  isBeingWritten: boolean;
}

export function isAcquirable(record: InFlightRecord): boolean {
  return record.deliveryState === Delivery.available && !record.isBeingWritten;
}

export function batchOf({ offset, deliveryState, deliveryCount }: InFlightRecord): StateBatch {
  return { firstOffset: offset, lastOffset: offset, deliveryState, deliveryCount };
}

/** Moves a record to another lock, or to none. A lock that is left without records needs no timer. */
export function setLock(record: InFlightRecord, lock: Lock | undefined): void {
  const previous = record.lock;
  if (previous === lock) return;
  previous?.records.delete(record);
  if (previous?.records.size === 0) previous.timer.cancel();
  record.lock = lock;
  lock?.records.add(record);
}

/** Every offset from the first whose delivery is not complete to the last that was handed out. */
export class InFlight {
  private window: InFlightRecord[] = [];

  constructor(
    private start: number,
    stored: readonly StateBatch[],
  ) {
    for (const { firstOffset, lastOffset, deliveryState, deliveryCount } of stored) {
      const span = { firstOffset, lastOffset };
      for (const record of this.cover(span)) Object.assign(record, { deliveryState, deliveryCount, span });
    }
    this.dropCompleted();
  }

  get startOffset(): number {
    return this.start;
  }

  /** The first offset past the window. */
  get endOffset(): number {
    return this.start + this.window.length;
  }

  get records(): readonly InFlightRecord[] {
    return this.window;
  }

  get nextFetchOffset(): number {
    return this.window.find(isAcquirable)?.offset ?? this.endOffset;
  }

  at(offset: number): InFlightRecord | undefined {
    return this.window[offset - this.start];
  }

  /** Those of these offsets that lie in the window. */
  within({ firstOffset, lastOffset }: Span): InFlightRecord[] {
    return this.window.slice(Math.max(0, firstOffset - this.start), Math.max(0, lastOffset + 1 - this.start));
  }

  /** As `within`, after widening the window to the last of them. */
  cover(span: Span): InFlightRecord[] {
    for (let offset = this.endOffset; offset <= span.lastOffset; offset++) {
      this.window.push({ offset, deliveryState: Delivery.available, deliveryCount: 0, isBeingWritten: false });
    }
    return this.within(span);
  }

  /** A read from the next fetch offset began only at `offset`, since compaction has removed what lay between. */
  skipTo(offset: number): void {
    const { nextFetchOffset } = this;
    if (offset <= nextFetchOffset) return;
    if (this.window.length === 0) this.dropBefore(offset);
    for (const record of this.cover({ firstOffset: nextFetchOffset, lastOffset: offset - 1 })) {
      if (isAcquirable(record)) record.deliveryState = Delivery.archived;
    }
    this.dropCompleted();
  }

  dropCompleted(): void {
    this.dropBefore(
      this.window.find((record) => record.isBeingWritten || !isComplete(record))?.offset ?? this.endOffset,
    );
  }

  dropBefore(offset: number): void {
    if (offset <= this.start) return;
    for (const record of this.window.splice(0, offset - this.start)) setLock(record, undefined);
    this.start = offset;
  }
}
