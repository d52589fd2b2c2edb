import { isReassigning } from '../../../cluster/controller/metadata.js';
import type { Handler } from '../../handler.js';
import { ACCEPTED, forwardIfAllowed } from './forward.js';

export const listPartitionReassignments: Handler<'ListPartitionReassignments'> = (request, context) => {
  forwardIfAllowed(
    { action: 'Describe' },
    context,
    ({ image }) => {
      const wanted =
        request.topics ??
        Array.from(image.topics(), ({ name, partitions }) => ({ name, partitionIndexes: [...partitions.keys()] }));
      const topics = wanted.map(({ name, partitionIndexes }) => ({
        name,
        partitions: partitionIndexes.flatMap((partitionIndex) => {
          const state = image.partition(name, partitionIndex);
          if (!state || !isReassigning(state)) return [];
          return [
            {
              partitionIndex,
              replicas: state.replicas,
              addingReplicas: state.adding,
              removingReplicas: state.removing,
            },
          ];
        }),
      }));
      return { ...ACCEPTED, topics: topics.filter(({ partitions }) => partitions.length > 0) };
    },
    (refusal) => ({ ...refusal }),
  );
};
