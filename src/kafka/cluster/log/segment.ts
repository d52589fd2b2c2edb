import type { RecordBatch } from '../../protocol/records/record-batch.js';
import type { TopicConfig } from '../config/topic-config.js';
import type { ReadOptions, ReplicaLog, TimestampedOffset } from './replica-log.js';
import { firstIndexWhere } from './search.js';
import { SegmentIndex, type TimeEntry } from './segment-index.js';
import { maxSegmentAgeMs, maxSegmentBytes } from './segment-limits.js';

export const NO_TIMESTAMP = -1;

interface Entry {
  readonly batch: RecordBatch;
  readonly lastOffset: number;
  /** The bytes up to and including this batch. */
  readonly endPosition: number;
  /** It never decreases, so it can be searched even where timestamps go backwards. */
  readonly latest: TimeEntry;
}

/** A run of batches, indexed by offset and by time. Compaction leaves gaps between their offsets. */
export class Segment {
  readonly index: SegmentIndex;
  modifiedAt: number;
  private readonly entries: Entry[] = [];

  constructor(
    readonly baseOffset: number,
    config: TopicConfig,
    private readonly createdAt: number,
    private readonly jitterMs = 0,
  ) {
    this.index = new SegmentIndex(config.get('index.interval.bytes'), config.get('segment.index.bytes'));
    this.modifiedAt = createdAt;
  }

  get sizeInBytes(): number {
    return this.entries.at(-1)?.endPosition ?? 0;
  }

  /** The offset after its last batch. */
  get endOffset(): number {
    return (this.entries.at(-1)?.lastOffset ?? this.baseOffset - 1) + 1;
  }

  /** The latest of its first batch. */
  get firstTimestamp(): number {
    return this.entries[0]?.latest.timestamp ?? NO_TIMESTAMP;
  }

  get maxTimestamp(): number {
    return this.entries.at(-1)?.latest.timestamp ?? NO_TIMESTAMP;
  }

  /** What retention counts its age from. */
  get latestTime(): number {
    return this.maxTimestamp >= 0 ? this.maxTimestamp : this.modifiedAt;
  }

  /** Whether it is too full or too old for `next`. Kafka measures its age in the records' time, where they have one. */
  mustRoll(next: RecordBatch, config: TopicConfig, now: number): boolean {
    const { sizeInBytes, firstTimestamp } = this;
    if (sizeInBytes === 0) return false;
    if (sizeInBytes + next.bytes.length > maxSegmentBytes(config) || this.index.isFull) return true;
    const ageMs = firstTimestamp >= 0 ? next.maxTimestamp - firstTimestamp : now - this.createdAt;
    return ageMs > maxSegmentAgeMs(config) - this.jitterMs;
  }

  append(batch: RecordBatch, now: number): void {
    const { lastOffset, maxTimestamp, bytes } = batch;
    const position = this.sizeInBytes;
    const before = this.entries.at(-1)?.latest;
    const latest =
      before && before.timestamp >= maxTimestamp ? before : { timestamp: maxTimestamp, offset: lastOffset };
    this.modifiedAt = now;
    this.entries.push({ batch, lastOffset, endPosition: position + bytes.length, latest });
    this.index.append(lastOffset, position, bytes.length, latest);
  }

  /** Nothing more will be appended. */
  close(): void {
    const last = this.entries.at(-1);
    if (last) this.index.noteTime(last.latest);
  }

  truncateTo(offset: number): void {
    this.entries.length = this.indexOf(offset);
    this.index.truncateTo(this.endOffset);
  }

  /** Where the batch that holds `offset` starts. */
  positionOf(offset: number): number {
    return this.entries[this.indexOf(offset) - 1]?.endPosition ?? 0;
  }

  *batchesFrom(offset: number): Iterable<RecordBatch> {
    let index = this.indexOf(offset);
    for (let entry = this.entries[index]; entry; entry = this.entries[++index]) yield entry.batch;
  }

  read({ offset, upTo, maxBytes, atLeastOneBatch }: ReadOptions): ReturnType<ReplicaLog['read']> {
    const records: Buffer[] = [];
    let sizeInBytes = 0;
    let nextOffset = offset;
    for (const { bytes, lastOffset } of this.batchesFrom(offset)) {
      if (lastOffset >= upTo) break;
      const room = maxBytes - sizeInBytes;
      const isFirst = records.length === 0;
      if (bytes.length > room && !(isFirst && atLeastOneBatch)) {
        if (isFirst || room <= 0) break;
        return { records: [...records, bytes.subarray(0, room)], sizeInBytes: maxBytes, nextOffset };
      }
      records.push(bytes);
      sizeInBytes += bytes.length;
      nextOffset = lastOffset + 1;
    }
    return { records, sizeInBytes, nextOffset };
  }

  offsetForTimestamp(timestamp: number, from: number): TimestampedOffset | undefined {
    const first = this.entries[firstIndexWhere(this.entries, (entry) => entry.latest.timestamp >= timestamp)];
    for (const batch of first ? this.batchesFrom(first.lastOffset) : []) {
      const record = batch.records().find((each) => each.timestamp >= timestamp && each.offset >= from);
      if (record)
        return { offset: record.offset, timestamp: record.timestamp, leaderEpoch: batch.partitionLeaderEpoch };
    }
    return undefined;
  }

  /** It looks in one batch only, so it finds nothing where compaction has emptied that. */
  offsetOfMaxTimestamp(): TimestampedOffset | undefined {
    const last = this.entries.at(-1);
    const found = last && this.offsetForTimestamp(last.latest.timestamp, 0);
    return found && found.offset <= last.latest.offset ? found : undefined;
  }

  private indexOf(offset: number): number {
    return firstIndexWhere(this.entries, (entry) => entry.lastOffset >= offset);
  }
}
