import { GroupError } from '../../../cluster/groups/group-error.js';
import { describeStreamsGroup, type StreamsDescription } from '../../../cluster/groups/streams/describe.js';
import { offersStreamsProtocol } from '../../../cluster/groups/streams/settings.js';
import { denial, mayDescribeTopics, onGroup } from '../../../cluster/security/acl/access.js';
import { Errors } from '../../../protocol/error-codes.js';
import type { Handler } from '../../handler.js';
import { operationsOn, withHiddenTopics } from '../groups/answers.js';
import { onceEach } from '../repeats.js';

export const handleStreamsGroupDescribe: Handler<'StreamsGroupDescribe'> = (request, context) => {
  const { broker } = context;
  const describe = (groupId: string): StreamsDescription => {
    if (!offersStreamsProtocol(broker.host)) return { groupId, errorCode: Errors.UNSUPPORTED_VERSION };
    const denied = denial(context, 'Describe', onGroup(groupId));
    if (denied) return { groupId, errorCode: denied.errorCode };
    if (groupId === '') return { groupId, errorCode: Errors.INVALID_GROUP_ID };
    const outcome = broker.groups.read(groupId, (shard) => describeStreamsGroup(shard, groupId));
    if (outcome instanceof GroupError) return { groupId, errorCode: outcome.code, errorMessage: outcome.detail };
    if (!mayDescribeTopics(context, topicsOf(outcome))) return withHiddenTopics(groupId);
    return { ...outcome, ...operationsOn(groupId, request, context) };
  };
  context.respond({ groups: request.groupIds.map(onceEach(describe)) });
};

function topicsOf({ topology }: StreamsDescription): string[] {
  return (topology?.subtopologies ?? []).flatMap(
    ({ sourceTopics = [], repartitionSinkTopics = [], repartitionSourceTopics = [], stateChangelogTopics = [] }) => [
      ...sourceTopics,
      ...repartitionSinkTopics,
      ...[...repartitionSourceTopics, ...stateChangelogTopics].flatMap(({ name }) => name ?? []),
    ],
  );
}
