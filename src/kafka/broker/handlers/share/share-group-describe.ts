import { byNamedTopic } from '../../../cluster/groups/consumer/partitions.js';
import { GroupError } from '../../../cluster/groups/group-error.js';
import { requireShareGroup } from '../../../cluster/groups/share/publish.js';
import { offersShareGroups } from '../../../cluster/groups/share/settings.js';
import { denial, mayDescribeTopics, onGroup } from '../../../cluster/security/acl/access.js';
import { Errors } from '../../../protocol/error-codes.js';
import type { Handler } from '../../handler.js';
import { operationsOn, withHiddenTopics } from '../groups/answers.js';
import { onceEach } from '../repeats.js';

export const handleShareGroupDescribe: Handler<'ShareGroupDescribe'> = (request, context) => {
  const { groups, host } = context.broker;
  const describe = (groupId: string) => {
    if (!offersShareGroups(host)) return { groupId, errorCode: Errors.UNSUPPORTED_VERSION };
    const denied = denial(context, 'Describe', onGroup(groupId));
    if (denied) return { groupId, errorCode: denied.errorCode };
    if (groupId === '') return { groupId, errorCode: Errors.INVALID_GROUP_ID };
    const group = groups.read(groupId, (shard) => requireShareGroup(shard.replicated(), groupId));
    if (group instanceof GroupError) return { groupId, errorCode: group.code, errorMessage: group.detail };
    const members = group.memberList().map(({ memberId, profile, progress }) => ({
      ...profile,
      memberId,
      memberEpoch: progress.epoch,
      assignment: { topicPartitions: byNamedTopic(host, progress.assigned) },
    }));
    const topics = members.flatMap(({ assignment }) => assignment.topicPartitions.map(({ topicName }) => topicName));
    if (!mayDescribeTopics(context, topics)) return withHiddenTopics(groupId);
    return {
      groupId,
      groupState: group.state,
      groupEpoch: group.generation,
      assignmentEpoch: group.assignmentEpoch,
      assignorName: 'simple',
      members,
      ...operationsOn(groupId, request, context),
    };
  };
  context.respond({ groups: request.groupIds.map(onceEach(describe)) });
};
