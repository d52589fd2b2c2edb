import type { Owner } from '../../base/clock.js';
import type { BrokerConfig } from './config/broker-config.js';
import type { BrokerRegistration } from './controller/metadata.js';
import type { NewTopic } from './controller/topic-control.js';
import { OFFSETS_TOPIC, SHARE_STATE_TOPIC, statePartitionFor, TRANSACTION_STATE_TOPIC } from './coordinator-host.js';
import type { NodeContext } from './node-context.js';

export type StateTopic = typeof OFFSETS_TOPIC | typeof TRANSACTION_STATE_TOPIC | typeof SHARE_STATE_TOPIC;

export function isInternalTopic(name: string): boolean {
  return name === OFFSETS_TOPIC || name === TRANSACTION_STATE_TOPIC || name === SHARE_STATE_TOPIC;
}

/** The live broker that, as far as `node` knows, coordinates a group, a transactional id or a share partition. */
export function coordinatorFor(
  node: Pick<NodeContext, 'config' | 'metadata'>,
  topic: StateTopic,
  key: string,
): BrokerRegistration | undefined {
  const partition = statePartitionFor(key, topicToCreate(topic, node.config).numPartitions);
  const leader = node.metadata.partition(topic, partition)?.leader;
  return leader === undefined ? undefined : node.metadata.liveBroker(leader);
}

/** Asks the controller for a topic that a client needs. Nobody waits for the outcome. */
export function autoCreateTopic(node: Pick<NodeContext, 'config' | 'controller'>, name: string, owner: Owner): void {
  const topic = topicToCreate(name, node.config);
  node.controller.forward(
    owner,
    ({ topics }) => topics.create(topic, { validateOnly: false }),
    () => {},
  );
}

export function topicToCreate(name: string, config: BrokerConfig): NewTopic {
  switch (name) {
    case OFFSETS_TOPIC:
      return {
        name,
        numPartitions: config.get('offsets.topic.num.partitions'),
        replicationFactor: config.get('offsets.topic.replication.factor'),
        assignments: [],
        overrides: {
          'cleanup.policy': 'compact',
          'compression.type': 'producer',
          'segment.bytes': String(config.get('offsets.topic.segment.bytes')),
        },
      };
    case TRANSACTION_STATE_TOPIC:
      return {
        name,
        numPartitions: config.get('transaction.state.log.num.partitions'),
        replicationFactor: config.get('transaction.state.log.replication.factor'),
        assignments: [],
        overrides: {
          'cleanup.policy': 'compact',
          'compression.type': 'uncompressed',
          'min.insync.replicas': String(config.get('transaction.state.log.min.isr')),
          'segment.bytes': String(config.get('transaction.state.log.segment.bytes')),
          'unclean.leader.election.enable': 'false',
        },
      };
    case SHARE_STATE_TOPIC:
      return {
        name,
        numPartitions: config.get('share.coordinator.state.topic.num.partitions'),
        replicationFactor: config.get('share.coordinator.state.topic.replication.factor'),
        assignments: [],
        overrides: {
          'cleanup.policy': 'delete',
          'compression.type': 'producer',
          'min.insync.replicas': String(config.get('share.coordinator.state.topic.min.isr')),
          'retention.ms': '-1',
          'segment.bytes': String(config.get('share.coordinator.state.topic.segment.bytes')),
        },
      };
    default:
      return { name, numPartitions: -1, replicationFactor: -1, assignments: [], overrides: {} };
  }
}
