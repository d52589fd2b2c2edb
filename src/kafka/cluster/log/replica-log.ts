import type { RecordsBudget } from '../../protocol/limits.js';
import type { RecordBatch } from '../../protocol/records/record-batch.js';
import type { Records } from '../../protocol/tables.js';
import type { LogImage } from './log-image.js';

export interface AppendOptions {
  readonly leaderEpoch: number;
  /** A client's batches are validated and their sequences checked. A coordinator's, markers among them, are trusted. */
  readonly origin: 'client' | 'coordinator';
  /** The transaction protocol of a marker. */
  readonly transactionVersion?: number;
  /** What the batch shares with the others of its request. */
  readonly budget?: RecordsBudget;
}

export type AppendResult =
  | {
      readonly ok: true;
      /** For a duplicate, those of the original. */
      readonly baseOffset: number;
      readonly lastOffset: number;
      /** -1 unless the topic uses LogAppendTime. For a duplicate, on any topic, the original's latest timestamp. */
      readonly logAppendTime: number;
    }
  | {
      readonly ok: false;
      readonly errorCode: number;
      readonly errorMessage: string | null;
      readonly recordErrors: readonly { batchIndex: number; batchIndexErrorMessage: string | null }[];
    };

export interface ReadOptions {
  readonly offset: number;
  /** Exclusive: the high watermark, the last stable offset or the end. */
  readonly upTo: number;
  readonly maxBytes: number;
  /** Whether the first batch is given whole even if it exceeds `maxBytes`. */
  readonly atLeastOneBatch: boolean;
}

export interface TimestampedOffset {
  readonly offset: number;
  readonly timestamp: number;
  readonly leaderEpoch: number;
}

export interface ActiveProducer {
  readonly producerId: number;
  readonly producerEpoch: number;
  readonly lastSequence: number;
  readonly lastTimestamp: number;
  readonly coordinatorEpoch: number;
  /** -1 without an open transaction. */
  readonly currentTxnStartOffset: number;
}

/** One replica's copy of a partition. It is the broker's disk, and outlives a crash. */
export interface ReplicaLog {
  readonly logStartOffset: number;
  readonly logEndOffset: number;
  readonly highWatermark: number;
  readonly lastStableOffset: number;
  readonly sizeInBytes: number;
  /** The newest epoch in the leader epoch cache. */
  readonly latestEpoch: number | undefined;
  /** From when on retention would delete something, as things stand. Infinity for never. */
  readonly expiresAt: number;
  readonly isCompacted: boolean;
  /** The present if it is dirty enough for the cleaner, or else when time alone may make it so. Infinity for never. */
  readonly nextCleaningAt: number;

  appendAsLeader(batch: RecordBatch, options: AppendOptions): AppendResult;
  /** Takes the leader's very batch, which must start at this log's end or later. */
  appendAsFollower(batch: RecordBatch): void;
  /** Bounded by the log's start and end. */
  setHighWatermark(offset: number): void;
  /** Drops the batches from the one that holds `offset` on, and all that was derived from them. */
  truncateTo(offset: number): void;
  /** One round of retention: whole segments go, oldest first, if they are below the high watermark. */
  deleteExpiredSegments(): void;
  /** Moves the log's start up to `offset`, which must not lie above the high watermark. Retention frees the segments. */
  deleteBefore(offset: number): void;
  /** Closes the active segment, unless it is empty. */
  roll(): void;
  /** One round of compaction, however clean it is. */
  clean(): void;
  /** Drops everything, and goes on from `offset`. */
  restartAt(offset: number): void;
  /** Drops what had not been flushed, as a power cut does. */
  loseUnflushed(): void;
  /** What a controlled shutdown does: all is flushed, and producers are remembered as a snapshot keeps them. */
  flush(): void;

  image(): LogImage;
  /** Whole batches, from the one that holds `offset` or the log's start. */
  batchesFrom(offset: number): Iterable<RecordBatch>;
  /**
   * What a fetch gets: shared bytes from one segment, of which the last batch may be cut at `maxBytes`. `nextOffset`
   * follows the last whole batch.
   */
  read(options: ReadOptions): { records: Records; sizeInBytes: number; nextOffset: number };
  /** The bytes from the batch that holds `offset` up to `upTo`, without reading them. */
  bytesBetween(offset: number, upTo: number): number;
  /** The aborted transactions that overlap the offsets from `from` up to `upTo`. */
  abortedTransactions(from: number, upTo: number): { producerId: number; firstOffset: number }[];
  /** An offset beyond a read of this size, only as close as Kafka's sparse index can tell. */
  upperBound(offset: number, sizeInBytes: number): number;
  /** The first record at or after `timestamp`. */
  offsetForTimestamp(timestamp: number): TimestampedOffset | undefined;
  offsetOfMaxTimestamp(): TimestampedOffset | undefined;

  /** Notes that this replica leads from its current end on. */
  assignEpoch(leaderEpoch: number): void;
  /** The largest epoch up to `leaderEpoch`, and where the next one starts. `undefined` where Kafka answers -1, -1. */
  endOffsetForEpoch(leaderEpoch: number): { leaderEpoch: number; endOffset: number } | undefined;
  epochAt(offset: number): number | undefined;

  activeProducers(): ActiveProducer[];
  /**
   * Starts Kafka's check that a producer's transaction includes this partition. Without an ongoing transaction here, a
   * transactional batch is refused unless the returned function was called, and no marker came in between. Gives
   * `undefined` where one is ongoing, so that there is nothing to check, and an error code for a stale epoch.
   */
  beginVerification(producer: {
    producerId: number;
    producerEpoch: number;
    baseSequence: number;
    transactionsV2: boolean;
  }): (() => void) | number | undefined;
}
