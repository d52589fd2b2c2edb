import { firstIndexWhere } from '../search.js';

interface Span {
  readonly firstOffset: number;
  readonly markerOffset: number;
}

export interface AbortedTransaction extends Span {
  readonly producerId: number;
  /** No transaction that ends later began before this. */
  readonly stableOffset: number;
}

export interface UnstableTransactions {
  readonly open: readonly number[];
  readonly unreplicated: readonly Span[];
}

/** The offsets of a partition's transactions: those that hold back read_committed, and those that it must skip. */
export class TransactionIndex {
  /** First offsets, in ascending order. */
  private open: number[] = [];
  /** Ended by a marker that the high watermark has not passed, and that may yet be lost. */
  private unreplicated: Span[] = [];
  /** In the order of their markers. */
  private aborted: AbortedTransaction[] = [];

  get firstUnstableOffset(): number {
    const firstOpen = this.open[0] ?? Number.POSITIVE_INFINITY;
    return this.unreplicated.reduce((first, { firstOffset }) => Math.min(first, firstOffset), firstOpen);
  }

  begin(firstOffset: number): void {
    this.open.push(firstOffset);
  }

  end({ producerId, committed }: { producerId: number; committed: boolean }, span: Span): void {
    this.open = this.open.filter((firstOffset) => firstOffset !== span.firstOffset);
    this.unreplicated.push(span);
    if (!committed) this.aborted.push({ ...span, producerId, stableOffset: this.open[0] ?? span.markerOffset + 1 });
  }

  replicatedUpTo(highWatermark: number): void {
    const count = firstIndexWhere(this.unreplicated, ({ markerOffset }) => markerOffset >= highWatermark);
    this.unreplicated.splice(0, count);
  }

  /** The aborted transactions with a part in the offsets from `from` up to `upTo`. */
  overlapping(from: number, upTo: number): AbortedTransaction[] {
    const found = [];
    let index = this.indexOfMarker(from);
    for (let next = this.aborted[index]; next; next = this.aborted[++index]) {
      if (next.firstOffset < upTo) found.push(next);
      if (next.stableOffset >= upTo) break;
    }
    return found;
  }

  /** The aborted transactions with their markers in the offsets from `from` up to `upTo`. */
  endedBetween(from: number, upTo: number): AbortedTransaction[] {
    return this.aborted.slice(this.indexOfMarker(from), this.indexOfMarker(upTo));
  }

  /** Forgets the aborted transactions that ended below `offset`, but for those with their markers at these offsets. */
  forgetAborted(offset: number, except?: ReadonlySet<number>): void {
    this.aborted = this.aborted.filter(({ markerOffset }) => markerOffset >= offset || except?.has(markerOffset));
  }

  unstable(): UnstableTransactions {
    return { open: [...this.open], unreplicated: [...this.unreplicated] };
  }

  /** Goes back to when the log ended at `offset`. */
  restore(offset: number, { open, unreplicated }: UnstableTransactions): void {
    this.open = [...open];
    this.unreplicated = [...unreplicated];
    this.aborted.length = this.indexOfMarker(offset);
  }

  private indexOfMarker(offset: number): number {
    return firstIndexWhere(this.aborted, ({ markerOffset }) => markerOffset >= offset);
  }
}
