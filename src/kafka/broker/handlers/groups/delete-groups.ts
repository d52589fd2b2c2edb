import { gather } from '../../../cluster/gather.js';
import { deleteGroup } from '../../../cluster/groups/admin.js';
import { GroupError } from '../../../cluster/groups/group-error.js';
import { deleteAllShareState } from '../../../cluster/groups/share/deletion.js';
import { denial, onGroup } from '../../../cluster/security/acl/access.js';
import { Errors } from '../../../protocol/error-codes.js';
import type { Handler } from '../../handler.js';

export const handleDeleteGroups: Handler<'DeleteGroups'> = ({ groupsNames }, context) =>
  gather<string, { groupId: string; errorCode: number }>(
    [...new Set(groupsNames)],
    (groupId, done) => {
      const denied = denial(context, 'Delete', onGroup(groupId));
      if (denied) return done({ groupId, errorCode: denied.errorCode });
      deleteAllShareState(context.broker, groupId, context.caller.owner, (errorCode) => {
        if (errorCode !== Errors.NONE) return done({ groupId, errorCode });
        context.broker.groups.write(
          groupId,
          (shard) => deleteGroup(shard, groupId),
          (outcome) => done({ groupId, errorCode: outcome instanceof GroupError ? outcome.code : Errors.NONE }),
        );
      });
    },
    (results) => context.respond({ results }),
  );
