import { Refusal } from '../../../cluster/controller/refusal.js';
import { Errors } from '../../../protocol/error-codes.js';
import type { Handler } from '../../handler.js';
import { ACCEPTED, forwardIfAllowed } from './forward.js';

const ELECTIONS_BY_TYPE = ['preferred', 'unclean'] as const;

export const electLeaders: Handler<'ElectLeaders'> = ({ electionType, topicPartitions, timeoutMs }, context) => {
  const election = ELECTIONS_BY_TYPE[electionType];
  const refuseAll = (refusal: Refusal) => ({
    errorCode: refusal.errorCode,
    replicaElectionResults: topicPartitions?.map(({ topic, partitions }) => ({
      topic,
      partitionResult: partitions.map((partitionId) => ({ partitionId, ...refusal })),
    })),
  });
  forwardIfAllowed(
    { action: 'Alter', timeoutMs },
    context,
    ({ image, elections }) => {
      if (topicPartitions?.length === 0) return {};
      if (!election)
        return refuseAll(new Refusal('INVALID_REQUEST', `The election type must be 0 or 1, not ${electionType}.`));
      const wanted =
        topicPartitions ??
        Array.from(image.topics(), ({ name, partitions }) => ({ topic: name, partitions: [...partitions.keys()] }));
      return {
        replicaElectionResults: wanted.map(({ topic, partitions }) => ({
          topic,
          partitionResult: partitions
            .map((partitionId) => ({ partitionId, ...(elections.elect(topic, partitionId, election) ?? ACCEPTED) }))
            .filter(({ errorCode }) => topicPartitions !== null || errorCode !== Errors.ELECTION_NOT_NEEDED),
        })),
      };
    },
    refuseAll,
  );
};
