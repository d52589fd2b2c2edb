import { gather } from '../../../cluster/gather.js';
import { isInternalTopic } from '../../../cluster/internal-topics.js';
import { type Deletion, deleteRecordsBefore, refusedDeletion } from '../../../cluster/replication/delete-records.js';
import { allows, onTopic } from '../../../cluster/security/acl/access.js';
import { Errors } from '../../../protocol/error-codes.js';
import type { Handler } from '../../handler.js';
import { mergeRepeats } from '../repeats.js';

type Done<T> = (result: T) => void;
type PartitionResult = Deletion & { partitionIndex: number };

export const deleteRecords: Handler<'DeleteRecords'> = ({ topics, timeoutMs }, context) => {
  const { broker, caller } = context;
  const startTimeout = (expire: () => void) =>
    broker.clock.deadline({ kind: 'timeout', delayMs: timeoutMs, owners: () => [caller.owner] }, expire);

  function deleteFrom(topic: string, partition: number, offset: number, done: Done<Deletion>): void {
    const replica = broker.replicas.find(topic, partition);
    if (!allows(context, 'Delete', onTopic(topic))) done(refusedDeletion(Errors.TOPIC_AUTHORIZATION_FAILED));
    else if (!broker.metadata.partition(topic, partition)) done(refusedDeletion(Errors.UNKNOWN_TOPIC_OR_PARTITION));
    else if (isInternalTopic(topic)) done(refusedDeletion(Errors.INVALID_TOPIC_EXCEPTION));
    else if (typeof replica === 'number') done(refusedDeletion(replica));
    else deleteRecordsBefore(replica, offset, startTimeout, done);
  }

  gather(
    mergeRepeats(
      topics,
      ({ name }) => name,
      ({ partitionIndex }) => partitionIndex,
    ),
    ({ name, partitions }, topicDone: Done<{ name: string; partitions: PartitionResult[] }>) =>
      gather(
        partitions,
        ({ partitionIndex, offset }, done: Done<PartitionResult>) =>
          deleteFrom(name, partitionIndex, offset, (deletion) => done({ partitionIndex, ...deletion })),
        (results) => topicDone({ name, partitions: results }),
      ),
    (results) => context.respond({ topics: results }),
  );
};
