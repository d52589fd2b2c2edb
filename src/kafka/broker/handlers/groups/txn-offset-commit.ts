import { GroupError } from '../../../cluster/groups/group-error.js';
import { commitOffsets } from '../../../cluster/groups/offsets/commit.js';
import { denial, onGroup, onTransactionalId } from '../../../cluster/security/acl/access.js';
import { Errors } from '../../../protocol/error-codes.js';
import type { Handler } from '../../handler.js';
import { PartitionErrors, refuseAll } from './partition-errors.js';

const LOAD_IN_PROGRESS_SINCE = 2;
const TRANSACTION_ABORTABLE_SINCE = 4;
const ADDS_PARTITION_SINCE = 5;

export const handleTxnOffsetCommit: Handler<'TxnOffsetCommit'> = (request, context) => {
  const { broker, version, caller } = context;
  const { groupId, memberId, groupInstanceId, generationId: generation, transactionalId } = request;
  const denied =
    denial(context, 'Write', onTransactionalId(transactionalId)) ?? denial(context, 'Read', onGroup(groupId));
  if (denied) return context.respond({ topics: refuseAll(request.topics, denied) });
  const errors = new PartitionErrors(context, request.topics);
  const answer = (outcome: number[] | GroupError) =>
    context.respond({ topics: errors.merge(outcome instanceof GroupError ? knownAt(version, outcome) : outcome) });
  if (errors.known.length === 0) return answer([]);
  if (groupId === '') return answer(new GroupError(Errors.INVALID_GROUP_ID));

  const producer = { producerId: request.producerId, producerEpoch: request.producerEpoch };
  const committer = { memberId, groupInstanceId, generation, version, caller, transactional: true };
  broker.groups.writeInTransaction(
    groupId,
    { ...producer, transactionalId, addsPartition: version >= ADDS_PARTITION_SINCE, owner: caller.owner },
    (shard) => commitOffsets(shard, { groupId, committer, partitions: errors.known, producer }),
    answer,
  );
};

/** Replaces an error that a client of this version would not understand. */
function knownAt(version: number, error: GroupError): GroupError {
  if (error.code === Errors.COORDINATOR_LOAD_IN_PROGRESS && version < LOAD_IN_PROGRESS_SINCE) {
    return new GroupError(Errors.COORDINATOR_NOT_AVAILABLE);
  }
  if (error.code === Errors.TRANSACTION_ABORTABLE && version < TRANSACTION_ABORTABLE_SINCE) {
    return new GroupError(Errors.INVALID_TXN_STATE);
  }
  return error;
}
