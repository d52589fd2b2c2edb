import type { ReplicaLog } from '../log/replica-log.js';

export interface EpochEnd {
  readonly leaderEpoch: number;
  readonly endOffset: number;
}

export interface FetchPosition {
  readonly fetchOffset: number;
  /** The epoch of the last batch that the fetcher has, or -1. */
  readonly lastFetchedEpoch: number;
}

/** Whether a fetcher's history is a prefix of this log's. If it is not, gives the last epoch that both may share. */
export function comparePosition(log: ReplicaLog, position: FetchPosition): 'agrees' | 'out of range' | EpochEnd {
  const { fetchOffset, lastFetchedEpoch } = position;
  if (fetchOffset < log.logStartOffset) return 'out of range';
  if (lastFetchedEpoch >= 0) {
    const end = log.endOffsetForEpoch(lastFetchedEpoch);
    if (!end) return 'out of range';
    if (end.leaderEpoch < lastFetchedEpoch || end.endOffset < fetchOffset) return end;
  }
  return fetchOffset > log.logEndOffset ? 'out of range' : 'agrees';
}

/** Where a follower cuts its log on hearing of a divergence. If it lacks that epoch, it will have to ask again. */
export function truncationPoint(log: ReplicaLog, leaders: EpochEnd): number {
  const own = log.endOffsetForEpoch(leaders.leaderEpoch) ?? leaders;
  return own.leaderEpoch === leaders.leaderEpoch ? Math.min(own.endOffset, leaders.endOffset) : own.endOffset;
}
