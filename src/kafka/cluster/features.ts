export const ELIGIBLE_LEADER_REPLICAS = 'eligible.leader.replicas.version';
export const METADATA_VERSION = 'metadata.version';
export const KRAFT_VERSION = 'kraft.version';

export type FeatureLevels = Readonly<Record<string, number>>;

/** The levels of a newly formatted Kafka 4.3.1 cluster with a static quorum, for the features that are on. */
export const DEFAULT_FEATURE_LEVELS: FeatureLevels = {
  [METADATA_VERSION]: 30,
  'group.version': 1,
  'share.version': 1,
  'streams.version': 1,
  'transaction.version': 2,
  [ELIGIBLE_LEADER_REPLICAS]: 1,
};
