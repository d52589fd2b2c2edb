import { allows, CLUSTER, onTopic } from '../../../cluster/security/acl/access.js';
import { Errors } from '../../../protocol/error-codes.js';
import type { Handler } from '../../handler.js';

export const offsetForLeaderEpoch: Handler<'OffsetForLeaderEpoch'> = (request, context) => {
  const isBroker = allows(context, 'ClusterAction', CLUSTER);
  context.respond({
    topics: request.topics.map(({ topic, partitions }) => ({
      topic,
      partitions: partitions.map(({ partition, currentLeaderEpoch, leaderEpoch }) => {
        if (!isBroker && !allows(context, 'Describe', onTopic(topic)))
          return { partition, errorCode: Errors.TOPIC_AUTHORIZATION_FAILED };
        const replica = context.broker.replicas.find(topic, partition);
        if (typeof replica === 'number') return { partition, errorCode: replica };
        const errorCode = replica.checkAccess(currentLeaderEpoch, { leaderOnly: true });
        return { partition, errorCode, ...(errorCode === Errors.NONE && replica.log.endOffsetForEpoch(leaderEpoch)) };
      }),
    })),
  });
};
