import type { BrokerNode } from '../../../cluster/broker-node.js';
import type { PartitionState } from '../../../cluster/controller/metadata.js';
import type { MetadataView, TopicImage } from '../../../cluster/controller/metadata-image.js';
import { topicNameProblem } from '../../../cluster/controller/topic-names.js';
import { type Asker, allows, authorizedOperations, CLUSTER } from '../../../cluster/security/acl/access.js';
import { Errors } from '../../../protocol/error-codes.js';
import type { Uuid } from '../../../protocol/tables.js';

/** None for a caller that may not describe the cluster. */
export function clusterOperations(asker: Asker): number {
  return allows(asker, 'Describe', CLUSTER) ? authorizedOperations(asker, CLUSTER) : 0;
}

/** Clients cannot reach the controller, so they are pointed at any live broker, which forwards for them. */
export function advertisedControllerId({ metadata, environment }: BrokerNode): number {
  const live = metadata.brokers().filter(({ fenced }) => !fenced);
  return live.length > 0 ? environment.random.pick(live).id : -1;
}

export function describePartition(metadata: MetadataView, state: PartitionState, partitionIndex: number) {
  return {
    partitionIndex,
    leaderId: state.leader,
    leaderEpoch: state.leaderEpoch,
    replicaNodes: state.replicas,
    isrNodes: state.isr,
    offlineReplicas: state.replicas.filter((id) => !metadata.liveBroker(id)),
  };
}

export function missingTopicError(name: string): number {
  return topicNameProblem(name) ? Errors.INVALID_TOPIC_EXCEPTION : Errors.UNKNOWN_TOPIC_OR_PARTITION;
}

/** The topics that a broker describes: all that it knows, but for those that have yet to appear. */
export function describedTopics({ metadata, newTopics }: BrokerNode) {
  const shown = (topic: TopicImage | undefined) => (topic && newTopics.hides(topic.id) ? undefined : topic);
  return {
    all: () => [...metadata.topics()].filter(shown),
    named: (name: string) => shown(metadata.topic(name)),
    withId: (id: Uuid) => shown(metadata.topicById(id)),
  };
}
