import type { BrokerNode } from '../../../cluster/broker-node.js';
import type { Controller } from '../../../cluster/controller/controller.js';
import { Refusal } from '../../../cluster/controller/refusal.js';
import { METADATA_TOPIC } from '../../../cluster/controller/topic-names.js';
import { KRAFT_VERSION } from '../../../cluster/features.js';
import type { Interconnect } from '../../../cluster/interconnect.js';
import { atController, CLUSTER, denial } from '../../../cluster/security/acl/access.js';
import type { ResponseDraft } from '../../../protocol/apis.js';
import { ZERO_UUID } from '../../../protocol/tables.js';
import type { Handler } from '../../handler.js';
import { forward } from '../cluster/forward.js';

const UNKNOWN = new Refusal('UNKNOWN_TOPIC_OR_PARTITION', `Only partition 0 of ${METADATA_TOPIC} has a quorum.`);

export const describeQuorum: Handler<'DescribeQuorum'> = ({ topics }, context) => {
  const asked = topics.flatMap(({ topicName, partitions }) =>
    partitions.map(({ partitionIndex }) => `${topicName}-${partitionIndex}`),
  );
  forward(
    context,
    (controller) => {
      const denied = denial(atController(controller, context), 'Describe', CLUSTER);
      if (denied) return { ...denied };
      if (topics.length === 1 && asked.join() === `${METADATA_TOPIC}-0`)
        return describe(controller, context.broker.interconnect);
      return {
        topics: topics.map(({ topicName, partitions }) => ({
          topicName,
          partitions: partitions.map(({ partitionIndex }) => ({ partitionIndex, ...UNKNOWN })),
        })),
      };
    },
    (refusal) => ({ ...refusal }),
  );
};

/** The quorum has one voter, which has no listener. Its observers are the brokers that can reach it. */
function describe(
  { log, image, clock }: Controller,
  interconnect: Interconnect<BrokerNode>,
): ResponseDraft<'DescribeQuorum'> {
  const leaderId = log.format.controllerId;
  const replica = (replicaId: number, offset: number) => ({
    replicaId,
    replicaDirectoryId: log.directoryIdOf(replicaId),
    logEndOffset: offset + 1,
    lastFetchTimestamp: clock.now(),
    lastCaughtUpTimestamp: clock.now(),
  });
  const voter = replica(leaderId, image.offset);
  const observers = image.brokers().flatMap(({ id }) => {
    const node = interconnect.controllerFrom(id) && interconnect.node(id);
    return node ? [replica(id, node.metadata.offset)] : [];
  });
  const partition = {
    leaderId,
    leaderEpoch: log.quorumEpoch,
    highWatermark: voter.logEndOffset,
    // A static quorum knows its voters by their ids alone.
    currentVoters: [image.featureLevels[KRAFT_VERSION] ? voter : { ...voter, replicaDirectoryId: ZERO_UUID }],
    observers,
  };
  return {
    topics: [{ topicName: METADATA_TOPIC, partitions: [partition] }],
    nodes: [{ nodeId: leaderId }],
  };
}
