import { Random } from '../../../base/random.js';
import type { TopicConfig } from '../config/topic-config.js';

export function isCompacted(config: TopicConfig): boolean {
  return config.get('cleanup.policy').includes('compact');
}

/** Kafka's own tests use the internal setting to get below the other's minimum of 1 MiB. */
export function maxSegmentBytes(config: TopicConfig): number {
  return config.get('internal.segment.bytes') ?? config.get('segment.bytes');
}

/** The active segment is never cleaned, so a limit on the compaction lag rolls it too. */
export function maxSegmentAgeMs(config: TopicConfig): number {
  const segmentMs = config.get('segment.ms');
  const maxLagMs = config.get('max.compaction.lag.ms');
  return maxLagMs < segmentMs && isCompacted(config) ? maxLagMs : segmentMs;
}

/** How much sooner a new segment will roll. */
export function drawJitterMs(config: TopicConfig, seed: string): number {
  const jitterMs = config.get('segment.jitter.ms');
  return jitterMs === 0 ? 0 : new Random(seed).int(Math.min(jitterMs, config.get('segment.ms'), 2 ** 31));
}
