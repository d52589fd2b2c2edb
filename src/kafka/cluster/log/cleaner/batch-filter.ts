import { rebuildBatch } from '../../../protocol/records/build-batch.js';
import type { LogRecord, RecordBatch } from '../../../protocol/records/record-batch.js';

export interface Verdict {
  /** See `CleanedTransactions.isObsolete`. */
  readonly isObsolete: boolean;
  /** Its header says something that must not be lost, even if no record is left. */
  readonly keepsHeader: boolean;
}

/** The last thing that was made of each batch, so that replicas that clean it alike go on sharing its bytes. */
const rebuilt = new WeakMap<RecordBatch, { readonly recipe: string; readonly batch: RecordBatch }>();

export function keyText(key: Buffer): string {
  return key.toString('latin1');
}

/** Decides what is left of each batch in one round of cleaning. */
export class BatchFilter {
  constructor(
    /** By `keyText`, for the keys in the dirty part of the log. */
    private readonly latestOffsets: ReadonlyMap<string, number>,
    private readonly now: number,
    private readonly deleteRetentionMs: number,
  ) {}

  /** Tombstones and obsolete markers take two rounds: the first sets their batch's horizon, and one after it removes them. */
  filter(batch: RecordBatch, { isObsolete, keepsHeader }: Verdict): RecordBatch | undefined {
    const isPastHorizon = this.now >= (batch.deleteHorizon ?? Number.POSITIVE_INFINITY);
    const losesAll = isObsolete && (isPastHorizon || !batch.isControl);
    const records = losesAll ? [] : batch.records();
    const kept = batch.isControl ? records : records.filter((record) => this.keeps(record, isPastHorizon));
    if (kept.length === 0 && !keepsHeader) return undefined;

    const awaitsRemoval = isObsolete || kept.some(({ value }) => value === null);
    const horizon = kept.length === 0 ? undefined : (batch.deleteHorizon ?? this.newHorizon(awaitsRemoval));
    return kept.length === batch.recordCount && horizon === batch.deleteHorizon ? batch : rebuild(batch, kept, horizon);
  }

  private keeps({ key, value, offset }: LogRecord, isPastHorizon: boolean): boolean {
    if (key === null || (value === null && isPastHorizon)) return false;
    return offset >= (this.latestOffsets.get(keyText(key)) ?? offset);
  }

  /** A retention too long to be added to the present is for ever. */
  private newHorizon(awaitsRemoval: boolean): number | undefined {
    const horizon = this.now + this.deleteRetentionMs;
    return awaitsRemoval && Number.isSafeInteger(horizon) ? horizon : undefined;
  }
}

function rebuild(original: RecordBatch, kept: readonly LogRecord[], deleteHorizon: number | undefined): RecordBatch {
  const recipe = `${deleteHorizon}: ${kept.map(({ offset }) => offset)}`;
  const known = rebuilt.get(original);
  if (known?.recipe === recipe) return known.batch;
  const batch = rebuildBatch(original, kept, deleteHorizon);
  rebuilt.set(original, { recipe, batch });
  return batch;
}
