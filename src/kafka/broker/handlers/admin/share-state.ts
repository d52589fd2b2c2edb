import { gather } from '../../../cluster/gather.js';
import { GroupError } from '../../../cluster/groups/group-error.js';
import { allows, CLUSTER } from '../../../cluster/security/acl/access.js';
import { type ShareKey, UNSET } from '../../../cluster/share/state/state-records.js';
import type { StateShard } from '../../../cluster/share/state/state-shard.js';
import { Errors, errorName } from '../../../protocol/error-codes.js';
import type { Uuid } from '../../../protocol/tables.js';
import type { Handler, RequestContext } from '../../handler.js';

// What brokers ask of a share coordinator. The double's own brokers call it directly.

type Api = `${'Initialize' | 'Read' | 'Write' | 'Delete'}ShareGroupState` | 'ReadShareGroupStateSummary';

interface StateRequest<Part> {
  readonly groupId: string;
  readonly topics: readonly { readonly topicId: Uuid; readonly partitions: readonly Part[] }[];
}

export const initializeShareGroupState: Handler<'InitializeShareGroupState'> = (request, context) =>
  serve(
    request,
    context,
    (shard, key, { stateEpoch, startOffset }) => void shard.initialize(key, stateEpoch, startOffset),
  );

export const readShareGroupState: Handler<'ReadShareGroupState'> = (request, context) =>
  serve(request, context, (shard, key, { leaderEpoch }) => shard.takeOver(key, leaderEpoch));

export const writeShareGroupState: Handler<'WriteShareGroupState'> = (request, context) =>
  serve(request, context, (shard, key, write) => void shard.write(key, write));

export const deleteShareGroupState: Handler<'DeleteShareGroupState'> = (request, context) =>
  serve(request, context, (shard, key) => {
    requirePartition(context, key);
    return void shard.delete(key);
  });

export const readShareGroupStateSummary: Handler<'ReadShareGroupStateSummary'> = (request, context) =>
  serve(request, context, (shard, key) => {
    requirePartition(context, key);
    return shard.find(key) ?? { startOffset: UNSET };
  });

function serve<Part extends { readonly partition: number }>(
  { groupId, topics }: StateRequest<Part>,
  context: RequestContext<Api>,
  operation: (shard: StateShard, key: ShareKey, part: Part) => object | undefined,
): void {
  const isAllowed = allows(context, 'ClusterAction', CLUSTER);
  if (isAllowed && (groupId === '' || topics.some(({ partitions }) => partitions.length === 0))) {
    context.respond({});
    return;
  }
  const answerPart = (topicId: Uuid) => (part: Part, done: (answer: object) => void) => {
    const { partition } = part;
    const key = { groupId, topicId, partition };
    if (!isAllowed) return done({ partition, errorCode: Errors.CLUSTER_AUTHORIZATION_FAILED });
    context.broker.shareCoordinator.run(
      key,
      (shard) => operation(shard, key, part),
      (outcome) => done({ partition, ...(outcome instanceof GroupError ? refusal(outcome) : outcome) }),
    );
  };
  gather<(typeof topics)[number], object>(
    topics,
    ({ topicId, partitions }, done) =>
      gather<Part, object>(partitions, answerPart(topicId), (answers) => done({ topicId, partitions: answers })),
    (results) => context.respond({ results }),
  );
}

function refusal({ code, detail }: GroupError) {
  return { errorCode: code, errorMessage: detail ?? errorName(code) };
}

function requirePartition({ broker }: RequestContext<Api>, { topicId, partition }: ShareKey): void {
  if (partition < 0) throw new GroupError(Errors.INVALID_REQUEST);
  if (!broker.metadata.topicById(topicId)?.partitions[partition])
    throw new GroupError(Errors.UNKNOWN_TOPIC_OR_PARTITION);
}
