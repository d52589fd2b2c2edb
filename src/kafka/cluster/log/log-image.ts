import type { RecordBatch } from '../../protocol/records/record-batch.js';
import type { EpochStart } from './leader-epochs.js';
import type { AbortedTransaction } from './producers/transaction-index.js';
import type { SegmentIndex } from './segment-index.js';

/** What Kafka would have in one segment's files. */
export interface SegmentImage {
  readonly baseOffset: number;
  readonly batches: readonly RecordBatch[];
  readonly offsetIndex: Readonly<SegmentIndex['offsets']>;
  readonly timeIndex: Readonly<SegmentIndex['times']>;
  /** Those whose markers lie in it. */
  readonly aborted: readonly AbortedTransaction[];
}

/** A replica's log at one moment. Later changes to the log leave it alone. */
export interface LogImage {
  /** Oldest first. The last is the active one. */
  readonly segments: readonly SegmentImage[];
  readonly leaderEpochs: readonly EpochStart[];
}

/** The log of a replica that nothing has happened to. */
export const UNUSED_LOG: LogImage = {
  segments: [{ baseOffset: 0, batches: [], offsetIndex: [], timeIndex: [], aborted: [] }],
  leaderEpochs: [],
};
