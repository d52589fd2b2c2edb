import type { SyncAnswer } from '../../../cluster/groups/classic/member.js';
import { syncGroup } from '../../../cluster/groups/classic-requests.js';
import { GroupError } from '../../../cluster/groups/group-error.js';
import { denial, onGroup } from '../../../cluster/security/acl/access.js';
import { Errors } from '../../../protocol/error-codes.js';
import type { Handler } from '../../handler.js';
import { once } from './answers.js';

const PROTOCOL_REQUIRED_SINCE = 5;

export const handleSyncGroup: Handler<'SyncGroup'> = (request, context) => {
  const answer: SyncAnswer = once((response) => context.respond(response));
  if (context.version >= PROTOCOL_REQUIRED_SINCE && (request.protocolType === null || request.protocolName === null)) {
    return answer({ errorCode: Errors.INCONSISTENT_GROUP_PROTOCOL });
  }
  const denied = denial(context, 'Read', onGroup(request.groupId));
  if (denied) return answer({ errorCode: denied.errorCode });
  if (request.groupId === '') return answer({ errorCode: Errors.INVALID_GROUP_ID });
  context.broker.groups.write(
    request.groupId,
    (shard) => syncGroup(shard, request, context, answer),
    (outcome) => {
      if (outcome instanceof GroupError) answer({ errorCode: outcome.code });
    },
  );
};
