import { readMarker } from '../../../protocol/records/marker.js';
import type { RecordBatch } from '../../../protocol/records/record-batch.js';
import type { AbortedTransaction } from '../producers/transaction-index.js';

/** Follows the transactions in one pass over a log. It must be shown every batch, in order. */
export class CleanedTransactions {
  /** The aborted transactions of which the pass met a batch, by the offsets of their markers. */
  readonly abortsWithBatches = new Set<number>();
  /** Those yet to begin, the next one last. */
  private readonly ahead: AbortedTransaction[];
  private readonly aborting = new Set<number>();
  private readonly producersWithBatches = new Set<number>();

  constructor(aborted: readonly AbortedTransaction[]) {
    this.ahead = aborted.toSorted((a, b) => b.firstOffset - a.firstOffset);
  }

  /** Whether no reader needs it: it was aborted, or it is the marker of a transaction of which nothing is left. */
  isObsolete(batch: RecordBatch): boolean {
    const { producerId, lastOffset } = batch;
    for (let next = this.ahead.at(-1); next && next.firstOffset <= lastOffset; next = this.ahead.at(-1)) {
      this.aborting.add(next.producerId);
      this.ahead.pop();
    }
    if (!batch.isTransactional) return false;
    if (!batch.isControl) {
      this.producersWithBatches.add(producerId);
      return this.aborting.has(producerId);
    }
    if (!readMarker(batch)) return true;
    const hadBatches = this.producersWithBatches.delete(producerId);
    if (this.aborting.delete(producerId) && hadBatches) this.abortsWithBatches.add(lastOffset);
    return !hadBatches;
  }
}
