import { Errors } from '../../../protocol/error-codes.js';
import { readMarker } from '../../../protocol/records/marker.js';
import type { RecordBatch } from '../../../protocol/records/record-batch.js';
import type { LogOptions } from '../log-options.js';
import { refusal } from '../refusal.js';
import type { ActiveProducer, AppendOptions, AppendResult } from '../replica-log.js';
import { firstIndexWhere } from '../search.js';
import {
  afterData,
  afterMarker,
  findOriginal,
  lastSequenceOf,
  type ProducerEntry,
  UNKNOWN_PRODUCER,
} from './producer-entry.js';
import { dataError, hasOngoingTransaction, markerError } from './producer-rules.js';
import { TransactionIndex, type UnstableTransactions } from './transaction-index.js';
import { Verifications, type VerifiedProducer } from './verifications.js';

interface Snapshot {
  readonly offset: number;
  readonly entries: readonly (readonly [producerId: number, entry: ProducerEntry])[];
  readonly transactions: UnstableTransactions;
}

const EMPTY_SNAPSHOT: Snapshot = { offset: 0, entries: [], transactions: { open: [], unreplicated: [] } };

/** What a replica derives from its log about producers. Followers keep it too, so that they can take over. */
export class ProducerStates {
  readonly transactions = new TransactionIndex();
  private entries = new Map<number, ProducerEntry>();
  private verifications = new Verifications();
  private snapshots: Snapshot[] = [];
  private sweptAt: number;

  constructor(
    private readonly options: LogOptions,
    openedAt: number,
  ) {
    this.sweptAt = openedAt;
  }

  /** The answer to a batch that must not be appended: a refusal, or for a retry what its original was told. */
  answerInstead(batch: RecordBatch, { origin, transactionVersion = 0 }: AppendOptions): AppendResult | undefined {
    const entry = this.entryOf(batch.producerId);
    const fromClient = origin === 'client';
    const original = fromClient ? findOriginal(entry, batch) : undefined;
    if (original) {
      const { baseOffset, lastOffset, maxTimestamp } = original;
      return { ok: true, baseOffset, lastOffset, logAppendTime: maxTimestamp };
    }
    const marker = readMarker(batch);
    const errorCode = marker
      ? markerError(entry, marker, transactionVersion)
      : dataError(entry, batch, {
          fromClient,
          mustBeVerified: this.options.brokerConfig.get('transaction.partition.verification.enable'),
          verification: this.verifications.get(batch.producerId),
        });
    return errorCode === undefined ? undefined : refusal(errorCode);
  }

  appended(batch: RecordBatch): void {
    this.apply(this.entryOf(batch.producerId), batch);
    this.verifications.appended(batch);
  }

  beginVerification(producer: VerifiedProducer): (() => void) | number | undefined {
    const entry = this.entryOf(producer.producerId);
    if (producer.producerEpoch < entry.producerEpoch) return Errors.INVALID_PRODUCER_EPOCH;
    if (hasOngoingTransaction(entry, producer.producerEpoch)) return undefined;
    return this.verifications.begin(producer, this.options.clock.now());
  }

  active(): ActiveProducer[] {
    this.sweep();
    return Array.from(this.entries, ([producerId, entry]) => ({
      producerId,
      producerEpoch: entry.producerEpoch,
      lastSequence: lastSequenceOf(entry),
      lastTimestamp: entry.lastTimestamp,
      coordinatorEpoch: entry.coordinatorEpoch,
      currentTxnStartOffset: entry.transactionStartOffset ?? -1,
    }));
  }

  /** Whether a replica that starts from this log needs the batch to learn its producer's sequence, or else its epoch. */
  restsOn({ producerId, producerEpoch, lastOffset, isControl }: RecordBatch): boolean {
    const entry = this.entryOf(producerId);
    if (entry === UNKNOWN_PRODUCER) return false;
    const last = entry.batches.at(-1);
    return last ? last.lastOffset === lastOffset : isControl && producerEpoch === entry.producerEpoch;
  }

  /** A snapshot goes with the segment that began there. The latest one stays. */
  keepSnapshotsAt(baseOffsets: ReadonlySet<number>): void {
    const latest = this.snapshots.at(-1);
    this.snapshots = this.snapshots.filter((snapshot) => snapshot === latest || baseOffsets.has(snapshot.offset));
  }

  /** As in Kafka, a snapshot remembers only each producer's last batch, so older retries are refused after a reload. */
  takeSnapshot(endOffset: number): void {
    if (endOffset <= (this.snapshots.at(-1)?.offset ?? 0)) return;
    this.sweep();
    this.snapshots.push({
      offset: endOffset,
      entries: Array.from(this.entries, ([id, entry]) => [id, { ...entry, batches: entry.batches.slice(-1) }]),
      transactions: this.transactions.unstable(),
    });
  }

  /** Starts again from the last snapshot that the log still reaches, and replays what follows it. */
  reload(endOffset: number, batchesFrom: (offset: number) => Iterable<RecordBatch>): void {
    this.sweep();
    this.snapshots.length = firstIndexWhere(this.snapshots, ({ offset }) => offset > endOffset);
    const { offset, entries, transactions } = this.snapshots.at(-1) ?? EMPTY_SNAPSHOT;
    this.entries = new Map(entries);
    this.verifications = new Verifications();
    this.transactions.restore(offset, transactions);
    this.expire(this.options.clock.now());
    for (const batch of batchesFrom(offset)) {
      if (batch.producerId >= 0) this.apply(this.entries.get(batch.producerId) ?? UNKNOWN_PRODUCER, batch);
    }
    this.takeSnapshot(endOffset);
  }

  private apply(entry: ProducerEntry, batch: RecordBatch): void {
    // A marker that compaction has emptied says nothing.
    if (batch.isControl && batch.recordCount === 0) return;
    const firstOffset = entry.transactionStartOffset;
    const marker = readMarker(batch);
    if (marker) {
      if (firstOffset !== undefined) this.transactions.end(marker, { firstOffset, markerOffset: batch.baseOffset });
      this.entries.set(batch.producerId, afterMarker(entry, marker, batch.maxTimestamp));
    } else {
      if (firstOffset === undefined && batch.isTransactional) this.transactions.begin(batch.baseOffset);
      this.entries.set(batch.producerId, afterData(entry, batch));
    }
  }

  private entryOf(producerId: number): ProducerEntry {
    this.sweep();
    return this.entries.get(producerId) ?? UNKNOWN_PRODUCER;
  }

  /** Kafka looks for expired producers at a fixed interval. Doing its latest round before each use comes to the same. */
  private sweep(): void {
    const intervalMs = this.options.brokerConfig.get('producer.id.expiration.check.interval.ms');
    const rounds = Math.floor((this.options.clock.now() - this.sweptAt) / intervalMs);
    if (rounds <= 0) return;
    this.sweptAt += rounds * intervalMs;
    this.expire(this.sweptAt);
  }

  /** A producer's age is that of its records' timestamps, not of its last request. */
  private expire(now: number): void {
    const deadline = now - this.options.brokerConfig.get('producer.id.expiration.ms');
    for (const [producerId, { lastTimestamp, transactionStartOffset }] of this.entries) {
      if (lastTimestamp <= deadline && transactionStartOffset === undefined) this.entries.delete(producerId);
    }
    this.verifications.dropStartedBy(deadline);
  }
}
