import { type ClassicDescription, describeClassicGroup } from '../../../cluster/groups/classic/describe.js';
import { GroupError } from '../../../cluster/groups/group-error.js';
import { denial, onGroup } from '../../../cluster/security/acl/access.js';
import { Errors } from '../../../protocol/error-codes.js';
import type { Handler } from '../../handler.js';
import { onceEach } from '../repeats.js';
import { operationsOn } from './answers.js';

const GROUP_ID_NOT_FOUND_SINCE = 6;

export const handleDescribeGroups: Handler<'DescribeGroups'> = (request, context) => {
  const describe = (groupId: string): ClassicDescription => {
    const denied = denial(context, 'Describe', onGroup(groupId));
    if (denied) return { groupId, errorCode: denied.errorCode };
    const outcome = context.broker.groups.read(groupId, (shard) => describeClassicGroup(shard, groupId));
    if (!(outcome instanceof GroupError)) return outcome;
    if (outcome.code !== Errors.GROUP_ID_NOT_FOUND) return { groupId, errorCode: outcome.code };
    const error = context.version >= GROUP_ID_NOT_FOUND_SINCE && {
      errorCode: outcome.code,
      errorMessage: outcome.detail,
    };
    return { groupId, groupState: 'Dead', ...error };
  };
  const withOperations = (groupId: string) => {
    const group = describe(groupId);
    return group.errorCode ? group : { ...group, ...operationsOn(groupId, request, context) };
  };
  context.respond({ groups: request.groups.map(onceEach(withOperations)) });
};
