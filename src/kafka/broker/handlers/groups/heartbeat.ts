import { heartbeatGroup } from '../../../cluster/groups/classic-requests.js';
import { GroupError } from '../../../cluster/groups/group-error.js';
import { denial, onGroup } from '../../../cluster/security/acl/access.js';
import { Errors } from '../../../protocol/error-codes.js';
import type { Handler } from '../../handler.js';

export const handleHeartbeat: Handler<'Heartbeat'> = (request, context) => {
  const denied = denial(context, 'Read', onGroup(request.groupId));
  if (denied) return context.respond({ errorCode: denied.errorCode });
  if (request.groupId === '') return context.respond({ errorCode: Errors.INVALID_GROUP_ID });
  context.broker.groups.write(
    request.groupId,
    (shard) => heartbeatGroup(shard, request, context),
    (outcome) => {
      const errorCode = outcome instanceof GroupError ? outcome.code : outcome;
      // A coordinator that is still loading lets members carry on.
      context.respond({ errorCode: errorCode === Errors.COORDINATOR_LOAD_IN_PROGRESS ? Errors.NONE : errorCode });
    },
  );
};
