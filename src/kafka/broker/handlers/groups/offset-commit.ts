import { commitOffsets } from '../../../cluster/groups/offsets/commit.js';
import { denial, onGroup } from '../../../cluster/security/acl/access.js';
import type { Handler } from '../../handler.js';
import { PartitionErrors, refuseAll } from './partition-errors.js';

const TOPIC_IDS_SINCE = 10;
const BROKER_RETENTION = -1;

export const handleOffsetCommit: Handler<'OffsetCommit'> = (request, context) => {
  const { broker, version, caller } = context;
  const { groupId, memberId, groupInstanceId, generationIdOrMemberEpoch: generation } = request;
  const denied = denial(context, 'Read', onGroup(groupId));
  if (denied) return context.respond({ topics: refuseAll(request.topics, denied) });
  const errors = new PartitionErrors(context, request.topics, version >= TOPIC_IDS_SINCE);
  if (errors.known.length === 0) return context.respond({ topics: errors.merge([]) });
  const commit = {
    groupId,
    committer: { memberId, groupInstanceId, generation, version, caller, transactional: false },
    partitions: errors.known,
    retentionTimeMs: request.retentionTimeMs === BROKER_RETENTION ? undefined : request.retentionTimeMs,
  };
  broker.groups.write(
    groupId,
    (shard) => commitOffsets(shard, commit),
    (outcome) => context.respond({ topics: errors.merge(outcome) }),
  );
};
