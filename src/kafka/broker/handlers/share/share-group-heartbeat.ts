import { JOIN_EPOCH, LEAVE_EPOCH } from '../../../cluster/groups/consumer/member.js';
import { GroupError } from '../../../cluster/groups/group-error.js';
import { shareHeartbeat } from '../../../cluster/groups/share/heartbeat.js';
import { initialize } from '../../../cluster/groups/share/initialization.js';
import { offersShareGroups } from '../../../cluster/groups/share/settings.js';
import { denial, mayDescribeTopics, onGroup } from '../../../cluster/security/acl/access.js';
import type { RequestBody } from '../../../protocol/apis.js';
import { Errors } from '../../../protocol/error-codes.js';
import type { Handler } from '../../handler.js';
import { isMemberId } from './requests.js';

const BAD_MEMBER_ID = 'The member id must have 1 to 36 characters.';

export const handleShareGroupHeartbeat: Handler<'ShareGroupHeartbeat'> = (request, context) => {
  const { broker, caller } = context;
  const refuse = (errorCode: number, errorMessage: string | null) => context.respond({ errorCode, errorMessage });
  if (!offersShareGroups(broker.host)) return refuse(Errors.UNSUPPORTED_VERSION, null);
  const denied = denial(context, 'Read', onGroup(request.groupId));
  if (denied) return context.respond({ ...denied });
  if (!isMemberId(request.memberId)) return refuse(Errors.INVALID_REQUEST, null);
  if (!mayDescribeTopics(context, request.subscribedTopicNames ?? []))
    return refuse(Errors.TOPIC_AUTHORIZATION_FAILED, null);
  const problem = problemWith(request);
  if (problem) return refuse(Errors.INVALID_REQUEST, problem);
  broker.groups.write(
    request.groupId,
    (shard) => shareHeartbeat(shard, request, caller),
    (outcome) => {
      if (outcome instanceof GroupError) return refuse(outcome.code, outcome.detail);
      initialize(broker, outcome.initializations, { owner: caller.owner }, () => {});
      context.respond(outcome.response);
    },
  );
};

function problemWith({
  groupId,
  memberId,
  memberEpoch,
  rackId,
  subscribedTopicNames,
}: RequestBody<'ShareGroupHeartbeat'>): string | undefined {
  if (memberId.trim() === '') return BAD_MEMBER_ID;
  if (groupId.trim() === '') return 'The group id must not be empty.';
  if (rackId?.trim() === '') return 'The rack id must not be empty.';
  if (memberEpoch < LEAVE_EPOCH) return `There is no member epoch ${memberEpoch}.`;
  return memberEpoch === JOIN_EPOCH && !subscribedTopicNames?.length
    ? 'A member that joins must subscribe to a topic.'
    : undefined;
}
