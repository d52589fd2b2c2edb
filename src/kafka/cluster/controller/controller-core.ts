import type { Clock } from '../../../base/clock.js';
import type { BrokerConfig } from '../config/broker-config.js';
import type { TopicConfig } from '../config/topic-config.js';
import type { Environment } from '../environment.js';
import type { Lifetime } from '../lifetime.js';
import type { MetadataRecord } from './metadata.js';
import type { MetadataView, PartitionImage, TopicImage } from './metadata-image.js';
import type { MetadataLog } from './metadata-log.js';
import type { PartitionGoal } from './partition-change.js';

/** One run of the active controller, as its parts see it: the metadata, and the one way to change it. */
export interface ControllerCore {
  readonly log: MetadataLog;
  readonly image: MetadataView;
  readonly config: BrokerConfig;
  readonly environment: Environment;
  readonly lifetime: Lifetime;
  readonly clock: Clock;
  readonly startedAt: number;
  readonly usesElr: boolean;
  topicConfig(topic: TopicImage): TopicConfig;
  /** The record that brings a partition towards `goal`, or none where nothing would change. */
  plan(partition: PartitionImage, goal: PartitionGoal): MetadataRecord[];
  commit(records: readonly MetadataRecord[]): void;
}
