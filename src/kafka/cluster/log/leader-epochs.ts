import { firstIndexWhere } from './search.js';

export interface EpochStart {
  readonly leaderEpoch: number;
  readonly startOffset: number;
}

/** Kafka's leader epoch cache: where each epoch began. Both fields increase from one entry to the next. */
export class LeaderEpochs {
  private readonly entries: EpochStart[] = [];

  get all(): EpochStart[] {
    return [...this.entries];
  }

  get latest(): number | undefined {
    return this.entries.at(-1)?.leaderEpoch;
  }

  /** An epoch in which nothing was written gives way to the next. */
  assign(leaderEpoch: number, startOffset: number): void {
    const latest = this.entries.at(-1);
    if (latest?.leaderEpoch === leaderEpoch && latest.startOffset <= startOffset) return;
    this.entries.length = firstIndexWhere(
      this.entries,
      (entry) => entry.leaderEpoch >= leaderEpoch || entry.startOffset >= startOffset,
    );
    this.entries.push({ leaderEpoch, startOffset });
  }

  truncateTo(offset: number): void {
    this.entries.length = firstIndexWhere(this.entries, (entry) => entry.startOffset >= offset);
  }

  /** The epoch that `offset` is in now begins there. */
  dropBefore(offset: number): void {
    const leaderEpoch = this.epochAt(offset);
    if (leaderEpoch === undefined) return;
    const count = firstIndexWhere(this.entries, (entry) => entry.startOffset > offset);
    this.entries.splice(0, count, { leaderEpoch, startOffset: offset });
  }

  endOffsetFor(leaderEpoch: number, logEndOffset: number): { leaderEpoch: number; endOffset: number } | undefined {
    if (leaderEpoch === -1) return undefined;
    if (leaderEpoch === this.latest) return { leaderEpoch, endOffset: logEndOffset };
    const index = firstIndexWhere(this.entries, (entry) => entry.leaderEpoch > leaderEpoch);
    const next = this.entries[index];
    return next && { leaderEpoch: this.entries[index - 1]?.leaderEpoch ?? leaderEpoch, endOffset: next.startOffset };
  }

  epochAt(offset: number): number | undefined {
    return this.entries[firstIndexWhere(this.entries, (entry) => entry.startOffset > offset) - 1]?.leaderEpoch;
  }
}
