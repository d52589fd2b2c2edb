import { leaveGroup } from '../../../cluster/groups/classic-requests.js';
import { GroupError } from '../../../cluster/groups/group-error.js';
import { denial, onGroup } from '../../../cluster/security/acl/access.js';
import { Errors } from '../../../protocol/error-codes.js';
import type { Handler } from '../../handler.js';

const BATCHED_SINCE = 3;

export const handleLeaveGroup: Handler<'LeaveGroup'> = ({ groupId, memberId, members }, context) => {
  const denied = denial(context, 'Read', onGroup(groupId));
  if (denied) return context.respond({ errorCode: denied.errorCode });
  if (groupId === '') return context.respond({ errorCode: Errors.INVALID_GROUP_ID });
  const batched = context.version >= BATCHED_SINCE;
  const leavers = batched ? members : [{ memberId, groupInstanceId: null }];
  context.broker.groups.write(
    groupId,
    (shard) => leaveGroup(shard, groupId, leavers),
    (outcome) => {
      if (outcome instanceof GroupError) context.respond({ errorCode: outcome.code });
      else if (batched)
        context.respond({ members: leavers.map((leaver, at) => ({ ...leaver, errorCode: outcome[at] })) });
      else context.respond({ errorCode: outcome[0] });
    },
  );
};
