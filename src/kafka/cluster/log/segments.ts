import type { RecordBatch } from '../../protocol/records/record-batch.js';
import type { LogOptions } from './log-options.js';
import type { ReadOptions, ReplicaLog, TimestampedOffset } from './replica-log.js';
import { firstIndexWhere } from './search.js';
import { Segment } from './segment.js';
import { drawJitterMs } from './segment-limits.js';

/** All of a log's batches. There is always an active segment, and any segment may be empty. */
export class Segments {
  /** Segments go only as a whole, so batches may lie below it. */
  startOffset = 0;
  private segments: Segment[] = [];
  private last: Segment;

  constructor(private readonly options: LogOptions) {
    this.last = this.open(0);
  }

  /** Oldest first. */
  get all(): readonly Segment[] {
    return this.segments;
  }

  get active(): Segment {
    return this.last;
  }

  get endOffset(): number {
    return Math.max(this.startOffset, this.last.endOffset);
  }

  get sizeInBytes(): number {
    return this.segments.reduce((sum, segment) => sum + segment.sizeInBytes, 0);
  }

  /** Where the log would start without its oldest segment. */
  get oldestEndOffset(): number {
    return this.segments[1]?.baseOffset ?? this.endOffset;
  }

  roll(baseOffset: number): void {
    this.last.close();
    this.last = this.open(baseOffset);
  }

  truncateTo(offset: number): void {
    this.last = this.holding(offset);
    this.segments.length = this.indexOf(offset) + 1;
    this.last.truncateTo(offset);
  }

  restartAt(offset: number): void {
    this.segments = [];
    this.last = this.open(offset);
    this.startOffset = offset;
  }

  /** It must be a closed one. */
  dropOldest(): void {
    this.segments.shift();
  }

  /** Puts others in the place of the closed segments that begin below `offset`. */
  replaceBefore(offset: number, replacements: readonly Segment[]): void {
    this.segments = [...replacements, ...this.segments.filter(({ baseOffset }) => baseOffset >= offset)];
  }

  /** When retention may take the oldest segment, unless the log or its settings change first. */
  expiresAt(highWatermark: number): number {
    const [oldest = this.last, next] = this.segments;
    if ((!next && oldest.sizeInBytes === 0) || this.oldestEndOffset > highWatermark) return Number.POSITIVE_INFINITY;
    if (next && next.baseOffset <= this.startOffset) return Number.NEGATIVE_INFINITY;
    const config = this.options.config();
    if (!config.get('cleanup.policy').includes('delete')) return Number.POSITIVE_INFINITY;
    const [maxBytes, maxAgeMs] = [config.get('retention.bytes'), config.get('retention.ms')];
    if (maxBytes >= 0 && this.sizeInBytes - oldest.sizeInBytes >= maxBytes) return Number.NEGATIVE_INFINITY;
    return maxAgeMs >= 0 ? oldest.latestTime + maxAgeMs + 1 : Number.POSITIVE_INFINITY;
  }

  /** The last segment that begins at or below `offset`, or else the first. */
  holding(offset: number): Segment {
    return this.segments[this.indexOf(offset)] ?? this.last;
  }

  /** The segments with a part in the offsets from `from` up to `upTo`. */
  between(from: number, upTo: number): Segment[] {
    if (upTo <= from) return [];
    const end = firstIndexWhere(this.segments, ({ baseOffset }) => baseOffset >= upTo);
    return this.segments.slice(this.indexOf(from), end);
  }

  *batchesFrom(offset: number): Iterable<RecordBatch> {
    for (const segment of this.segments.slice(this.indexOf(offset))) yield* segment.batchesFrom(offset);
  }

  read(options: ReadOptions): ReturnType<ReplicaLog['read']> {
    let index = this.indexOf(options.offset);
    for (let segment = this.segments[index]; segment; segment = this.segments[++index]) {
      if (segment.sizeInBytes > 0 && segment.endOffset > options.offset) return segment.read(options);
    }
    return { records: [], sizeInBytes: 0, nextOffset: options.offset };
  }

  /** An offset beyond so many bytes from `offset`, only as close as the sparse index can tell. */
  upperBound(offset: number, sizeInBytes: number): number | undefined {
    let index = this.indexOf(offset);
    while ((this.segments[index]?.endOffset ?? Number.POSITIVE_INFINITY) <= offset) index++;
    const segment = this.segments[index];
    return segment?.index.offsetAfter(segment.positionOf(offset) + sizeInBytes) ?? this.segments[index + 1]?.baseOffset;
  }

  bytesBetween(offset: number, upTo: number): number {
    const bytesIn = (segment: Segment) => segment.positionOf(upTo) - segment.positionOf(offset);
    return this.between(offset, upTo).reduce((sum, segment) => sum + bytesIn(segment), 0);
  }

  /** Kafka looks in one segment only, even where all its records lie below the log's start. */
  offsetForTimestamp(timestamp: number): TimestampedOffset | undefined {
    const segment = this.segments.find(({ latestTime }) => latestTime >= timestamp);
    return segment?.offsetForTimestamp(timestamp, this.startOffset);
  }

  offsetOfMaxTimestamp(): TimestampedOffset | undefined {
    const latest = this.segments.reduce((best, next) => (next.maxTimestamp > best.maxTimestamp ? next : best));
    return latest.offsetOfMaxTimestamp();
  }

  private open(baseOffset: number): Segment {
    const { config, clock, seed } = this.options;
    const segment = new Segment(baseOffset, config(), clock.now(), drawJitterMs(config(), `${seed}/${baseOffset}`));
    this.segments.push(segment);
    return segment;
  }

  private indexOf(offset: number): number {
    return Math.max(0, firstIndexWhere(this.segments, ({ baseOffset }) => baseOffset > offset) - 1);
  }
}
