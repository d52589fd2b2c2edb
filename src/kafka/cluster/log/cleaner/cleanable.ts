import type { TopicConfig } from '../../config/topic-config.js';
import type { Segment } from '../segment.js';
import type { Segments } from '../segments.js';

/** A log as the cleaner finds it. */
export interface DirtyLog {
  readonly segments: Segments;
  readonly config: TopicConfig;
  /** Below it each key occurs once. */
  readonly firstDirtyOffset: number;
  readonly lastStableOffset: number;
  readonly now: number;
}

/** The start of the first segment that is active, not wholly stable, or younger than the minimum lag. */
export function firstUncleanableOffset(log: DirtyLog): number {
  const { segments, firstDirtyOffset, lastStableOffset } = log;
  const limit = Math.min(lastStableOffset, (firstTooYoung(log) ?? segments.active).baseOffset);
  return segments.holding(Math.max(firstDirtyOffset, limit)).baseOffset;
}

/**
 * The present if Kafka's cleaner would pick this log now. Otherwise the next moment at which time alone may change
 * that, or Infinity. A tombstone whose time has come is no reason to clean.
 */
export function nextCleaningAt(log: DirtyLog): number {
  const { segments, config, firstDirtyOffset, now } = log;
  const cleanBytes = bytesOf(segments.between(0, firstDirtyOffset));
  const dirtyBytes = bytesOf(segments.between(firstDirtyOffset, firstUncleanableOffset(log)));
  if (dirtyBytes / (cleanBytes + dirtyBytes) > config.get('min.cleanable.dirty.ratio')) return now;

  const oldest = closedDirtySegments(log).reduce(
    (earliest, { firstTimestamp }) => (firstTimestamp > 0 ? Math.min(earliest, firstTimestamp) : earliest),
    Number.POSITIVE_INFINITY,
  );
  const overdueAt = oldest + config.get('max.compaction.lag.ms') + 1;
  const oldEnoughAt =
    (firstTooYoung(log)?.latestTime ?? Number.POSITIVE_INFINITY) + config.get('min.compaction.lag.ms');
  // A lag of 2^63 ms, the default, is for ever.
  const isEverOverdue = dirtyBytes > 0 && overdueAt <= Number.MAX_SAFE_INTEGER;
  return isEverOverdue ? Math.min(oldEnoughAt, Math.max(now, overdueAt)) : oldEnoughAt;
}

function firstTooYoung(log: DirtyLog): Segment | undefined {
  const minLagMs = log.config.get('min.compaction.lag.ms');
  return minLagMs > 0 ? closedDirtySegments(log).find(({ latestTime }) => latestTime > log.now - minLagMs) : undefined;
}

function closedDirtySegments({ segments, firstDirtyOffset }: DirtyLog): Segment[] {
  return segments.between(firstDirtyOffset, segments.active.baseOffset);
}

function bytesOf(segments: readonly Segment[]): number {
  return segments.reduce((sum, { sizeInBytes }) => sum + sizeInBytes, 0);
}
