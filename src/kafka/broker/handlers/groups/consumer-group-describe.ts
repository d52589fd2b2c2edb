import { type ConsumerDescription, describeConsumerGroup } from '../../../cluster/groups/consumer/describe.js';
import { offersConsumerProtocol } from '../../../cluster/groups/consumer/settings.js';
import { GroupError } from '../../../cluster/groups/group-error.js';
import { denial, mayDescribeTopics, onGroup } from '../../../cluster/security/acl/access.js';
import { Errors } from '../../../protocol/error-codes.js';
import type { Handler } from '../../handler.js';
import { onceEach } from '../repeats.js';
import { operationsOn, withHiddenTopics } from './answers.js';

export const handleConsumerGroupDescribe: Handler<'ConsumerGroupDescribe'> = (request, context) => {
  const { broker } = context;
  const describe = (groupId: string): ConsumerDescription => {
    if (!offersConsumerProtocol(broker.host)) return { groupId, errorCode: Errors.UNSUPPORTED_VERSION };
    const denied = denial(context, 'Describe', onGroup(groupId));
    if (denied) return { groupId, errorCode: denied.errorCode };
    if (groupId === '') return { groupId, errorCode: Errors.INVALID_GROUP_ID };
    const outcome = broker.groups.read(groupId, (shard) => describeConsumerGroup(shard, groupId));
    if (outcome instanceof GroupError) return { groupId, errorCode: outcome.code, errorMessage: outcome.detail };
    if (!mayDescribeTopics(context, assignedTopics(outcome))) return withHiddenTopics(groupId);
    return { ...outcome, ...operationsOn(groupId, request, context) };
  };
  context.respond({ groups: request.groupIds.map(onceEach(describe)) });
};

function assignedTopics({ members = [] }: ConsumerDescription): string[] {
  return members
    .flatMap(({ assignment, targetAssignment }) => [assignment, targetAssignment])
    .flatMap((assignment) => assignment?.topicPartitions ?? [])
    .flatMap(({ topicName }) => topicName ?? []);
}
