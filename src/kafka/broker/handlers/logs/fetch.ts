import { isKnown, longPoll } from '../../../cluster/replication/long-poll.js';
import {
  failed,
  type PartitionFetch,
  type PartitionRead,
  type Reader,
} from '../../../cluster/replication/read-partition.js';
import { allows, authorizerOf, CLUSTER, onTopic } from '../../../cluster/security/acl/access.js';
import type { Draft, RequestBody, ResponseBody, ResponseDraft } from '../../../protocol/apis.js';
import { Errors } from '../../../protocol/error-codes.js';
import type { Uuid } from '../../../protocol/tables.js';
import type { Handler, RequestContext } from '../../handler.js';
import { chargeForFetch, fetchableBytes, slowDown } from '../quotas/throttling.js';
import { LeaderHints } from './leader-hints.js';

const FIRST_VERSION_WITH_RACKS = 11;
const FIRST_VERSION_WITH_TOPIC_IDS = 13;
const FIRST_VERSION_WITH_REPLICA_STATE = 15;
const FIRST_VERSION_WITH_LEADER_HINTS = 16;
const READ_UNCOMMITTED = 0;
const READ_COMMITTED = 1;

type PartitionResponse = Draft<ResponseBody<'Fetch'>['responses'][number]['partitions'][number]>;

export const fetch: Handler<'Fetch'> = (request, context) => {
  const { broker, version } = context;
  const usesTopicIds = version >= FIRST_VERSION_WITH_TOPIC_IDS;
  const idOf = (topicId: Uuid) => (usesTopicIds ? topicId : undefined);
  const session = broker.fetchSessions.open({
    sessionId: request.sessionId,
    sessionEpoch: request.sessionEpoch,
    usesTopicIds,
    partitions: request.topics.flatMap(({ topic, topicId, partitions }) =>
      partitions.map(({ partition, currentLeaderEpoch, fetchOffset, lastFetchedEpoch, partitionMaxBytes }) => ({
        topic,
        topicId: idOf(topicId),
        knownAs: usesTopicIds ? broker.metadata.topicById(topicId)?.name : undefined,
        partition,
        currentLeaderEpoch: Math.max(-1, currentLeaderEpoch),
        fetchOffset,
        lastFetchedEpoch,
        maxBytes: partitionMaxBytes,
      })),
    ),
    forgotten: request.forgottenTopicsData.flatMap(({ topic, topicId, partitions }) =>
      partitions.map((partition) => ({ topic, topicId: idOf(topicId), partition })),
    ),
  });
  if (typeof session === 'number') {
    context.respond({ errorCode: session });
    return;
  }

  const reader: Reader = {
    isolation: request.isolationLevel === READ_COMMITTED ? 'read_committed' : 'read_uncommitted',
    replicaId: version >= FIRST_VERSION_WITH_REPLICA_STATE ? request.replicaState.replicaId : request.replicaId,
    rack: version >= FIRST_VERSION_WITH_RACKS ? request.rackId : undefined,
  };
  const isConsumer = reader.replicaId < 0;
  const { minBytes, maxWaitMs } = request;
  const maxBytes = isConsumer ? fetchableBytes(context, request.maxBytes) : request.maxBytes;
  const { partitions, refused } = sortOut(session.partitions, isConsumer, context);
  const hasIsolationLevel = request.isolationLevel === READ_UNCOMMITTED || request.isolationLevel === READ_COMMITTED;
  if (!hasIsolationLevel && partitions.some((partition) => isKnown(broker, partition))) {
    context.respond(failAll(request, usesTopicIds));
    return;
  }
  longPoll(broker, { reader, partitions, minBytes, maxBytes, maxWaitMs, owner: context.caller.owner }, (allowed) => {
    const reads = allowed.concat(refused);
    const throttle = isConsumer && chargeForFetch('Fetch', context, () => describe(session.preview(reads), context));
    if (throttle) context.respond({ sessionId: session.withhold(), ...slowDown(context, throttle) });
    else context.respond({ sessionId: session.sessionId, ...describe(session.report(reads), context) });
  });
};

/** The answer to a request that Kafka cannot make sense of. */
function failAll({ sessionId, topics }: RequestBody<'Fetch'>, usesTopicIds: boolean): ResponseDraft<'Fetch'> {
  const errorCode = Errors.UNKNOWN_SERVER_ERROR;
  const responses = topics.map(({ topic, partitions }) => ({
    topic,
    partitions: partitions.map(({ partition }) => ({
      partitionIndex: partition,
      errorCode,
      highWatermark: -1,
      records: [],
    })),
  }));
  return { errorCode, sessionId, responses: usesTopicIds ? [] : responses };
}

/** The partitions that the caller may read, and the answers for the rest. A session's are all checked each time. */
function sortOut(all: readonly PartitionFetch[], isConsumer: boolean, context: RequestContext<'Fetch'>) {
  if (!authorizerOf(context.broker)) return { partitions: all, refused: [] };
  const mayRead = ({ topic, topicId }: PartitionFetch) => {
    if (!isConsumer) return allows(context, 'ClusterAction', CLUSTER);
    const name = topicId === undefined ? topic : context.broker.metadata.topicById(topicId)?.name;
    return name === undefined || allows(context, 'Read', onTopic(name));
  };
  const refused = all
    .filter((fetch) => !mayRead(fetch))
    .map((fetch) => ({ ...failed(fetch, Errors.TOPIC_AUTHORIZATION_FAILED), abortedTransactions: [] }));
  return { partitions: all.filter(mayRead), refused };
}

function describe(reads: readonly PartitionRead[], context: RequestContext<'Fetch'>): ResponseDraft<'Fetch'> {
  const hints = new LeaderHints(context);
  const responses: { topic: string; topicId: Uuid | undefined; partitions: PartitionResponse[] }[] = [];
  for (const read of reads) {
    const { topic, topicId, partition } = read.fetch;
    const { errorCode, divergingEpoch } = read;
    const misdirected = errorCode === Errors.NOT_LEADER_OR_FOLLOWER || errorCode === Errors.FENCED_LEADER_EPOCH;
    const hinted = misdirected && context.version >= FIRST_VERSION_WITH_LEADER_HINTS && topicId;
    const hintedTopic = hinted ? context.broker.metadata.topicById(hinted) : undefined;
    const response: PartitionResponse = {
      partitionIndex: partition,
      errorCode,
      highWatermark: read.highWatermark,
      lastStableOffset: read.lastStableOffset,
      logStartOffset: read.logStartOffset,
      abortedTransactions: read.abortedTransactions,
      records: read.records,
      preferredReadReplica: read.preferredReadReplica,
      divergingEpoch: divergingEpoch && { epoch: divergingEpoch.leaderEpoch, endOffset: divergingEpoch.endOffset },
      currentLeader: hintedTopic && hints.currentLeader(hintedTopic.name, partition),
    };
    // The order of partitions is kept, so a topic appears again where another came in between.
    const last = responses.at(-1);
    if (last?.topic === topic && last.topicId === topicId) last.partitions.push(response);
    else responses.push({ topic, topicId, partitions: [response] });
  }
  return { responses, nodeEndpoints: hints.nodeEndpoints() };
}
