import { GroupError } from '../../../cluster/groups/group-error.js';
import { deleteShareState } from '../../../cluster/groups/share/deletion.js';
import { offersShareGroups } from '../../../cluster/groups/share/settings.js';
import { denial, onGroup, onTopic } from '../../../cluster/security/acl/access.js';
import { Errors } from '../../../protocol/error-codes.js';
import { ZERO_UUID } from '../../../protocol/tables.js';
import type { Handler } from '../../handler.js';

export const handleDeleteShareGroupOffsets: Handler<'DeleteShareGroupOffsets'> = ({ groupId, topics }, context) => {
  const { broker, caller } = context;
  if (!offersShareGroups(broker.host)) return context.respond({ errorCode: Errors.UNSUPPORTED_VERSION });
  const denied = denial(context, 'Delete', onGroup(groupId));
  if (denied) return context.respond({ ...denied });
  if (groupId === '')
    return context.respond({ errorCode: Errors.INVALID_GROUP_ID, errorMessage: 'The group id must not be empty.' });
  const named = topics.map(({ topicName }) => ({
    topicName,
    topicId: broker.host.topic(topicName)?.id ?? ZERO_UUID,
    forbidden: denial(context, 'Read', onTopic(topicName)),
  }));
  const isWanted = (id: string) => named.some(({ topicId, forbidden }) => topicId === id && !forbidden);
  deleteShareState(broker, { groupId, owner: caller.owner }, isWanted, (outcome) => {
    if (outcome instanceof GroupError)
      return context.respond({ errorCode: outcome.code, errorMessage: outcome.detail });
    // A topic that was deleted is answered once, however often it was named.
    const unanswered = new Set(outcome.keys());
    const answered = named.filter(({ topicId }) => !outcome.has(topicId) || unanswered.delete(topicId));
    const responses = answered.map(({ topicName, topicId, forbidden }) => {
      if (forbidden) return { topicName, ...forbidden };
      const errorCode = outcome.get(topicId);
      return errorCode === undefined
        ? {
            topicName,
            errorCode: Errors.UNKNOWN_TOPIC_OR_PARTITION,
            errorMessage: 'The group has no offsets for this topic.',
          }
        : { topicName, topicId, errorCode };
    });
    context.respond({ responses });
  });
};
