import { GroupError } from '../../../cluster/groups/group-error.js';
import { deleteOffsets } from '../../../cluster/groups/offsets/delete.js';
import { denial, onGroup } from '../../../cluster/security/acl/access.js';
import { Errors } from '../../../protocol/error-codes.js';
import type { Handler } from '../../handler.js';
import { PartitionErrors } from './partition-errors.js';

export const handleOffsetDelete: Handler<'OffsetDelete'> = ({ groupId, topics }, context) => {
  const denied = denial(context, 'Delete', onGroup(groupId));
  if (denied) return context.respond({ errorCode: denied.errorCode });
  if (groupId === '') return context.respond({ errorCode: Errors.INVALID_GROUP_ID });
  const errors = new PartitionErrors(context, topics);
  context.broker.groups.write(
    groupId,
    (shard) => deleteOffsets(shard, groupId, errors.known),
    (outcome) =>
      context.respond(outcome instanceof GroupError ? { errorCode: outcome.code } : { topics: errors.merge(outcome) }),
  );
};
