import type { KafkaRecord } from '../types.js';

export interface ReplicaOptions {
  /** The id of a broker with a replica, which may be down. The leader by default. */
  replica?: number;
}

export interface Segment {
  /** What Kafka names its files by. After compaction its first batch may begin later. */
  baseOffset: number;
  sizeInBytes: number;
  /** -1 while no record in it has a timestamp. */
  maxTimestamp: number;
  batches: SegmentBatch[];
}

export interface SegmentBatch {
  /** Compaction changes neither this nor `lastOffset`, even where it removes the record there. */
  baseOffset: number;
  lastOffset: number;
  sizeInBytes: number;
  compression: 'none' | 'gzip' | 'snappy' | 'lz4' | 'zstd';
  leaderEpoch: number;
  /** This and the next two are -1 for a producer that is not idempotent. */
  producerId: number;
  producerEpoch: number;
  baseSequence: number;
  transactional: boolean;
  /** Present if it ends a transaction. */
  marker?: 'commit' | 'abort';
  /** From when on the cleaner may remove its tombstones or its marker. */
  deleteHorizon?: number;
  /** Committed or not. A marker has none, and nor has a batch that compaction emptied. */
  records: KafkaRecord[];
}
