import type { Clock } from '../../../base/clock.js';
import type { BrokerConfig } from '../config/broker-config.js';
import { TopicConfig } from '../config/topic-config.js';
import type { Environment } from '../environment.js';
import { ELIGIBLE_LEADER_REPLICAS } from '../features.js';
import { Lifetime } from '../lifetime.js';
import { ConfigControl } from './config-control.js';
import type { ControllerCore } from './controller-core.js';
import { Elections } from './elections.js';
import { type BrokerLinks, Membership } from './membership.js';
import { type MetadataRecord, NO_LEADER } from './metadata.js';
import type { MetadataView, PartitionImage, TopicImage } from './metadata-image.js';
import type { MetadataLog } from './metadata-log.js';
import { changePartition, type PartitionGoal } from './partition-change.js';
import { TokenControl } from './token-control.js';
import { TopicControl } from './topic-control.js';

const PRODUCER_ID_BLOCK_SIZE = 1000;

/** One run of the active controller: what clients can see of KRaft, without the Raft. */
export class Controller implements ControllerCore {
  readonly image: MetadataView;
  readonly lifetime: Lifetime;
  readonly clock: Clock;
  readonly startedAt: number;
  readonly membership: Membership;
  readonly elections: Elections;
  readonly topics: TopicControl;
  readonly configs: ConfigControl;
  readonly tokens: TokenControl;

  constructor(
    readonly log: MetadataLog,
    readonly config: BrokerConfig,
    links: BrokerLinks,
    readonly environment: Environment,
  ) {
    log.quorumEpoch++;
    this.image = log.image;
    this.lifetime = new Lifetime(environment);
    this.clock = this.lifetime.environment.clock;
    this.startedAt = this.clock.now();
    this.membership = new Membership(this, links);
    this.elections = new Elections(this);
    this.topics = new TopicControl(this);
    this.configs = new ConfigControl(this);
    this.tokens = new TokenControl(this);
    this.configs.activate();
    this.elections.schedule(this.image.partitions());
  }

  get usesElr(): boolean {
    return Boolean(this.image.featureLevels[ELIGIBLE_LEADER_REPLICAS]);
  }

  stop(): void {
    this.lifetime.end();
  }

  allocateProducerIds(): { first: number; end: number } {
    const first = this.log.nextProducerId;
    this.log.nextProducerId += PRODUCER_ID_BLOCK_SIZE;
    return { first, end: this.log.nextProducerId };
  }

  topicConfig({ overrides }: TopicImage): TopicConfig {
    return new TopicConfig(this.config, overrides);
  }

  plan({ topic, partition, state }: PartitionImage, goal: PartitionGoal): MetadataRecord[] {
    const replicationFactor = topic.partitions[0]?.replicas.length ?? 0;
    const next = changePartition(state, {
      canLead: (id) => this.image.isActive(id),
      minIsr: Math.min(this.topicConfig(topic).get('min.insync.replicas'), replicationFactor),
      usesElr: this.usesElr,
      ...goal,
    });
    return next === state ? [] : [{ type: 'partition', topic: topic.name, partition, state: next }];
  }

  commit(records: readonly MetadataRecord[]): void {
    if (records.length === 0) return;
    const change = this.log.append(records);
    if (change.settings) this.config.setDynamic(this.image.clusterSettings);
    const changed = change.partitions.filter(({ state }) => state.partitionEpoch > 0);
    for (const { topic, partition, state } of changed) {
      const { leaderEpoch, isr } = state;
      const leader = state.leader === NO_LEADER ? null : state.leader;
      this.environment.emit({ type: 'partition', topic: topic.name, partition, leader, leaderEpoch, isr });
    }
    this.elections.schedule(changed);
  }
}
