import { consumerHeartbeat } from '../../../cluster/groups/consumer/heartbeat.js';
import { AWAY_EPOCH, JOIN_EPOCH, LEAVE_EPOCH } from '../../../cluster/groups/consumer/member.js';
import { offersConsumerProtocol } from '../../../cluster/groups/consumer/settings.js';
import { GroupError } from '../../../cluster/groups/group-error.js';
import { denial, mayDescribeTopics, onGroup } from '../../../cluster/security/acl/access.js';
import type { RequestBody } from '../../../protocol/apis.js';
import { Errors } from '../../../protocol/error-codes.js';
import type { Handler } from '../../handler.js';

const CLIENT_MAKES_ID_SINCE = 1;

export const handleConsumerGroupHeartbeat: Handler<'ConsumerGroupHeartbeat'> = (request, context) => {
  const { broker, caller, version } = context;
  const refuse = (errorCode: number, errorMessage: string | null) => context.respond({ errorCode, errorMessage });
  if (!offersConsumerProtocol(broker.host)) return refuse(Errors.UNSUPPORTED_VERSION, null);
  const denied = denial(context, 'Read', onGroup(request.groupId));
  if (denied) return context.respond({ ...denied });
  if (!mayDescribeTopics(context, request.subscribedTopicNames ?? []))
    return refuse(Errors.TOPIC_AUTHORIZATION_FAILED, null);
  const problem = problemWith(request, version);
  if (problem) return refuse(Errors.INVALID_REQUEST, problem);
  const assignors = broker.config.get('group.consumer.assignors');
  if (request.serverAssignor !== null && !assignors.includes(request.serverAssignor)) {
    const message = `ServerAssignor ${request.serverAssignor} is not supported. Supported assignors: ${assignors.join(', ')}.`;
    return refuse(Errors.UNSUPPORTED_ASSIGNOR, message);
  }
  broker.groups.write(
    request.groupId,
    (shard) => consumerHeartbeat(shard, request, caller),
    (outcome) => (outcome instanceof GroupError ? refuse(outcome.code, outcome.detail) : context.respond(outcome)),
  );
};

function problemWith(request: RequestBody<'ConsumerGroupHeartbeat'>, version: number): string | undefined {
  const { memberEpoch } = request;
  const needsMemberId = version >= CLIENT_MAKES_ID_SINCE || memberEpoch > JOIN_EPOCH || memberEpoch === LEAVE_EPOCH;
  const texts = {
    MemberId: needsMemberId ? request.memberId : null,
    GroupId: request.groupId,
    InstanceId: request.instanceId,
    RackId: request.rackId,
  };
  const [blank] = Object.entries(texts).find(([, text]) => text?.trim() === '') ?? [];
  if (blank) return `${blank} can't be empty.`;
  if (memberEpoch < AWAY_EPOCH) return 'MemberEpoch is invalid.';
  if (memberEpoch === AWAY_EPOCH && request.instanceId === null) return "InstanceId can't be null.";
  if (memberEpoch !== JOIN_EPOCH) return undefined;
  if (request.rebalanceTimeoutMs === -1) return 'RebalanceTimeoutMs must be provided in first request.';
  if (request.topicPartitions?.length !== 0) return 'TopicPartitions must be empty when (re-)joining.';
  if (request.subscribedTopicNames === null && request.subscribedTopicRegex === null) {
    return 'Either SubscribedTopicNames or SubscribedTopicRegex must be non-null when (re-)joining.';
  }
  return undefined;
}
