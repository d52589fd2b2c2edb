import { listGroups } from '../../../cluster/groups/admin.js';
import { GroupError } from '../../../cluster/groups/group-error.js';
import { allows, CLUSTER, onGroup } from '../../../cluster/security/acl/access.js';
import type { Handler } from '../../handler.js';

export const handleListGroups: Handler<'ListGroups'> = (request, context) => {
  const outcome = context.broker.groups.readAll((shard) => listGroups(shard, request));
  if (outcome instanceof GroupError) return context.respond({ errorCode: outcome.code });
  const seesAll = allows(context, 'Describe', CLUSTER);
  context.respond({
    groups: outcome.filter(({ groupId }) => seesAll || allows(context, 'Describe', onGroup(groupId))),
  });
};
