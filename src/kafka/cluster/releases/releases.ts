import { DEFAULT_FEATURE_LEVELS } from '../features.js';
import type { Release } from './release.js';

export type KafkaVersion = '3.9' | '4.0' | '4.3';

export const DEFAULT_VERSION: KafkaVersion = '4.3';

const KAFKA_4_3: Release = {
  lastVersions: {},
  supportedFeatures: {
    'eligible.leader.replicas.version': [0, 1],
    'group.version': [0, 1],
    'kraft.version': [0, 1],
    'metadata.version': [7, 30],
    'share.version': [0, 1],
    'streams.version': [0, 1],
    'transaction.version': [0, 2],
  },
  featureLevels: DEFAULT_FEATURE_LEVELS,
  settings: {},
  hasGroupSettings: true,
};

const KAFKA_4_0: Release = {
  lastVersions: {
    AddRaftVoter: 0,
    AlterPartitionReassignments: 0,
    AlterShareGroupOffsets: null,
    DeleteShareGroupOffsets: null,
    DeleteShareGroupState: null,
    DescribeLogDirs: 4,
    DescribeShareGroupOffsets: null,
    Fetch: 17,
    InitializeShareGroupState: null,
    ListConfigResources: 0,
    ListOffsets: 10,
    ListTransactions: 1,
    OffsetCommit: 9,
    OffsetFetch: 9,
    Produce: 12,
    ReadShareGroupState: null,
    ReadShareGroupStateSummary: null,
    ShareAcknowledge: null,
    ShareFetch: null,
    ShareGroupDescribe: null,
    ShareGroupHeartbeat: null,
    StreamsGroupDescribe: null,
    StreamsGroupHeartbeat: null,
    WriteShareGroupState: null,
    WriteTxnMarkers: 1,
  },
  supportedFeatures: {
    'eligible.leader.replicas.version': [0, 1],
    'group.version': [0, 1],
    'kraft.version': [0, 1],
    'metadata.version': [7, 25],
    'transaction.version': [0, 2],
  },
  featureLevels: { 'metadata.version': 25, 'group.version': 1, 'transaction.version': 2 },
  settings: {},
  hasGroupSettings: true,
};

const KAFKA_3_9: Release = {
  lastVersions: {
    ...KAFKA_4_0.lastVersions,
    ConsumerGroupDescribe: 0,
    ConsumerGroupHeartbeat: 0,
    DescribeCluster: 1,
    DescribeGroups: 5,
    EndTxn: 4,
    ListOffsets: 9,
    Metadata: 12,
    Produce: 11,
    TxnOffsetCommit: 4,
    UpdateFeatures: 1,
  },
  supportedFeatures: { 'kraft.version': [0, 1], 'metadata.version': [1, 21] },
  featureLevels: { 'metadata.version': 21 },
  settings: { 'log.message.timestamp.after.max.ms': '9223372036854775807' },
  hasGroupSettings: false,
};

/** As KRaft brokers of 3.9.1, 4.0.1 and 4.3.1 answer. */
export const RELEASES: Readonly<Record<KafkaVersion, Release>> = {
  '3.9': KAFKA_3_9,
  '4.0': KAFKA_4_0,
  '4.3': KAFKA_4_3,
};
