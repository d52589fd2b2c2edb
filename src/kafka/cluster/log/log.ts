import type { RecordBatch } from '../../protocol/records/record-batch.js';
import { clean } from './cleaner/clean.js';
import { type DirtyLog, nextCleaningAt } from './cleaner/cleanable.js';
import { LeaderEpochs } from './leader-epochs.js';
import type { LogImage } from './log-image.js';
import type { LogOptions } from './log-options.js';
import { ProducerStates } from './producers/producer-states.js';
import type { VerifiedProducer } from './producers/verifications.js';
import { RecoveryPoint } from './recovery-point.js';
import type {
  ActiveProducer,
  AppendOptions,
  AppendResult,
  ReadOptions,
  ReplicaLog,
  TimestampedOffset,
} from './replica-log.js';
import { isCompacted } from './segment-limits.js';
import { Segments } from './segments.js';
import { validateBatch } from './validate-batch.js';

export class Log implements ReplicaLog {
  private watermark = 0;
  /** The cleaner's checkpoint. */
  private cleanedUpTo = 0;
  private readonly openedAt: number;
  private readonly segments: Segments;
  private readonly epochs = new LeaderEpochs();
  private readonly recoveryPoint: RecoveryPoint;
  /** Made when the first producer with an id comes. */
  private producers: ProducerStates | undefined;

  constructor(private readonly options: LogOptions) {
    this.openedAt = options.clock.now();
    this.segments = new Segments(options);
    this.recoveryPoint = new RecoveryPoint(options, this.openedAt);
  }

  get logStartOffset(): number {
    return this.segments.startOffset;
  }

  get logEndOffset(): number {
    return this.segments.endOffset;
  }

  get highWatermark(): number {
    return this.watermark;
  }

  get lastStableOffset(): number {
    const firstUnstable = this.producers?.transactions.firstUnstableOffset ?? this.watermark;
    if (firstUnstable >= this.logStartOffset) return Math.min(this.watermark, firstUnstable);
    // Where deletion has cut into an open transaction, Kafka stops at the start of the batch that it cut.
    const [cut] = this.segments.batchesFrom(this.logStartOffset);
    return Math.min(this.watermark, cut?.baseOffset ?? this.logStartOffset);
  }

  get sizeInBytes(): number {
    return this.segments.sizeInBytes;
  }

  get latestEpoch(): number | undefined {
    return this.epochs.latest;
  }

  get expiresAt(): number {
    return this.segments.expiresAt(this.watermark);
  }

  get isCompacted(): boolean {
    return isCompacted(this.options.config());
  }

  get nextCleaningAt(): number {
    const hasDirtySegment = this.segments.active.baseOffset > this.firstDirtyOffset;
    return hasDirtySegment ? nextCleaningAt(this.asDirtyLog()) : Number.POSITIVE_INFINITY;
  }

  appendAsLeader(received: RecordBatch, options: AppendOptions): AppendResult {
    const { config, clock } = this.options;
    const now = clock.now();
    const { leaderEpoch, origin, budget } = options;
    const validation = { leaderEpoch, origin, budget, config: config(), baseOffset: this.logEndOffset, now };
    const validated = validateBatch(received, validation);
    if (!validated.ok) return validated;
    const { batch } = validated;
    const answer = batch.producerId >= 0 ? this.producerStates().answerInstead(batch, options) : undefined;
    if (answer) return answer;
    this.append(batch);
    const { baseOffset, lastOffset } = batch;
    return { ok: true, baseOffset, lastOffset, logAppendTime: batch.usesLogAppendTime ? now : -1 };
  }

  appendAsFollower(batch: RecordBatch): void {
    // DeleteRecords can leave the leader's start inside a batch, which is still copied whole.
    const holdsStart = batch.baseOffset < this.logStartOffset && batch.lastOffset >= this.logStartOffset;
    if (holdsStart && this.logEndOffset === this.logStartOffset) this.restartAt(batch.baseOffset);
    if (batch.baseOffset < this.logEndOffset) {
      const { topic, partition } = this.options;
      throw new RangeError(`${topic}-${partition} ends at ${this.logEndOffset}, after a batch at ${batch.baseOffset}`);
    }
    this.append(batch);
  }

  setHighWatermark(offset: number): void {
    this.watermark = Math.min(Math.max(offset, this.logStartOffset), this.logEndOffset);
    this.producers?.transactions.replicatedUpTo(this.watermark);
  }

  truncateTo(offset: number): void {
    if (offset < this.logStartOffset) this.restartAt(offset);
    else if (offset < this.logEndOffset) {
      this.recoveryPoint.catchUp(this.logEndOffset);
      this.segments.truncateTo(offset);
      this.recoveryPoint.truncateTo(this.logEndOffset);
      this.cleanedUpTo = Math.min(this.cleanedUpTo, this.segments.active.baseOffset);
      this.reloadProducers();
    }
    this.epochs.truncateTo(this.logEndOffset);
  }

  deleteExpiredSegments(): void {
    const { segments } = this;
    while (this.expiresAt <= this.options.clock.now()) {
      if (segments.all.length === 1) this.roll();
      this.deleteBefore(segments.oldestEndOffset);
      segments.dropOldest();
    }
    this.producers?.transactions.forgetAborted(segments.holding(0).baseOffset);
    this.dropStraySnapshots();
  }

  deleteBefore(offset: number): void {
    if (offset <= this.logStartOffset) return;
    if (this.recoveryPoint.catchUp(this.logEndOffset) < offset) this.recoveryPoint.flush(offset);
    this.segments.startOffset = offset;
    this.epochs.dropBefore(offset);
  }

  roll(): void {
    if (this.segments.active.sizeInBytes > 0) this.rollAt(this.logEndOffset);
  }

  clean(): void {
    this.cleanedUpTo = clean(this.asDirtyLog(), this.producers);
    this.dropStraySnapshots();
  }

  restartAt(offset: number): void {
    this.segments.restartAt(offset);
    this.epochs.truncateTo(0);
    this.recoveryPoint.flush(offset);
    this.producers = undefined;
    this.watermark = offset;
    this.cleanedUpTo = offset;
  }

  loseUnflushed(): void {
    this.truncateTo(this.recoveryPoint.catchUp(this.logEndOffset));
  }

  flush(): void {
    this.recoveryPoint.flush(this.logEndOffset);
    this.producers?.takeSnapshot(this.logEndOffset);
    this.reloadProducers();
  }

  image(): LogImage {
    const segments = this.segments.all.map((segment) => ({
      baseOffset: segment.baseOffset,
      batches: [...segment.batchesFrom(0)],
      offsetIndex: [...segment.index.offsets],
      timeIndex: [...segment.index.times],
      aborted: this.producers?.transactions.endedBetween(segment.baseOffset, segment.endOffset) ?? [],
    }));
    return { segments, leaderEpochs: this.epochs.all };
  }

  batchesFrom(offset: number): Iterable<RecordBatch> {
    return this.segments.batchesFrom(Math.max(offset, this.logStartOffset));
  }

  read(options: ReadOptions): ReturnType<ReplicaLog['read']> {
    return this.segments.read(options);
  }

  bytesBetween(offset: number, upTo: number): number {
    return this.segments.bytesBetween(offset, upTo);
  }

  abortedTransactions(from: number, upTo: number): { producerId: number; firstOffset: number }[] {
    const aborted = this.producers?.transactions.overlapping(from, upTo) ?? [];
    return aborted.map(({ producerId, firstOffset }) => ({ producerId, firstOffset }));
  }

  upperBound(offset: number, sizeInBytes: number): number {
    return this.segments.upperBound(offset, sizeInBytes) ?? this.logEndOffset;
  }

  offsetForTimestamp(timestamp: number): TimestampedOffset | undefined {
    return this.segments.offsetForTimestamp(timestamp);
  }

  offsetOfMaxTimestamp(): TimestampedOffset | undefined {
    return this.segments.offsetOfMaxTimestamp();
  }

  assignEpoch(leaderEpoch: number): void {
    this.epochs.assign(leaderEpoch, this.logEndOffset);
  }

  endOffsetForEpoch(leaderEpoch: number): { leaderEpoch: number; endOffset: number } | undefined {
    return this.epochs.endOffsetFor(leaderEpoch, this.logEndOffset);
  }

  epochAt(offset: number): number | undefined {
    return this.epochs.epochAt(offset);
  }

  activeProducers(): ActiveProducer[] {
    return this.producers?.active() ?? [];
  }

  beginVerification(producer: VerifiedProducer): (() => void) | number | undefined {
    return this.producerStates().beginVerification(producer);
  }

  private append(batch: RecordBatch): void {
    const now = this.options.clock.now();
    this.recoveryPoint.catchUp(this.logEndOffset);
    if (this.segments.active.mustRoll(batch, this.options.config(), now)) this.rollAt(batch.baseOffset);
    this.epochs.assign(batch.partitionLeaderEpoch, batch.baseOffset);
    this.segments.active.append(batch, now);
    if (batch.producerId >= 0) this.producerStates().appended(batch);
    this.recoveryPoint.appended(this.logEndOffset);
  }

  private rollAt(baseOffset: number): void {
    this.recoveryPoint.flush(this.logEndOffset);
    this.producers?.takeSnapshot(baseOffset);
    this.segments.roll(baseOffset);
  }

  private get firstDirtyOffset(): number {
    return Math.max(this.cleanedUpTo, this.logStartOffset);
  }

  private asDirtyLog(): DirtyLog {
    const { segments, firstDirtyOffset, lastStableOffset, options } = this;
    return { segments, firstDirtyOffset, lastStableOffset, config: options.config(), now: options.clock.now() };
  }

  private dropStraySnapshots(): void {
    this.producers?.keepSnapshotsAt(new Set(this.segments.all.map(({ baseOffset }) => baseOffset)));
  }

  private reloadProducers(): void {
    this.producers?.reload(this.logEndOffset, (offset) => this.segments.batchesFrom(offset));
    this.setHighWatermark(this.watermark);
  }

  private producerStates(): ProducerStates {
    this.producers ??= new ProducerStates(this.options, this.openedAt);
    return this.producers;
  }
}
