import type { JoinAnswer } from '../../../cluster/groups/classic/member.js';
import { joinGroup } from '../../../cluster/groups/classic-requests.js';
import { GroupError } from '../../../cluster/groups/group-error.js';
import { denial, onGroup } from '../../../cluster/security/acl/access.js';
import { Errors } from '../../../protocol/error-codes.js';
import type { Handler } from '../../handler.js';
import { once } from './answers.js';

const NULLABLE_PROTOCOL_SINCE = 7;

export const handleJoinGroup: Handler<'JoinGroup'> = (request, context) => {
  const { broker, version } = context;
  const { groupId, memberId, sessionTimeoutMs } = request;
  const answer: JoinAnswer = once((response) =>
    context.respond({
      ...response,
      protocolName: response.protocolName || (version < NULLABLE_PROTOCOL_SINCE ? '' : null),
    }),
  );
  const denied = denial(context, 'Read', onGroup(groupId));
  if (denied) return answer({ errorCode: denied.errorCode });
  if (groupId === '') return answer({ errorCode: Errors.INVALID_GROUP_ID, memberId });
  if (
    sessionTimeoutMs < broker.config.get('group.min.session.timeout.ms') ||
    sessionTimeoutMs > broker.config.get('group.max.session.timeout.ms')
  ) {
    return answer({ errorCode: Errors.INVALID_SESSION_TIMEOUT, memberId });
  }
  const rebalanceTimeoutMs = version === 0 ? sessionTimeoutMs : request.rebalanceTimeoutMs;
  broker.groups.write(
    groupId,
    (shard) => joinGroup(shard, { ...request, rebalanceTimeoutMs }, context, answer),
    (outcome) => {
      if (outcome instanceof GroupError) answer({ errorCode: outcome.code });
    },
  );
};
