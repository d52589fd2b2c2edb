import { NO_LEADER, type PartitionState } from '../../../cluster/controller/metadata.js';
import type { TopicImage } from '../../../cluster/controller/metadata-image.js';
import { isInternalTopic } from '../../../cluster/internal-topics.js';
import { allows, authorizedOperations, mayCreateTopic, onTopic } from '../../../cluster/security/acl/access.js';
import type { Draft, RequestBody, ResponseBody } from '../../../protocol/apis.js';
import { Errors } from '../../../protocol/error-codes.js';
import { ZERO_UUID } from '../../../protocol/tables.js';
import type { Handler, RequestContext } from '../../handler.js';
import { autoCreateFor } from './auto-create.js';
import {
  advertisedControllerId,
  clusterOperations,
  describedTopics,
  describePartition,
  missingTopicError,
} from './descriptions.js';

const FIRST_VERSION_WITH_TOPIC_IDS = 12;

type Context = RequestContext<'Metadata'>;
type TopicResponse = Draft<ResponseBody<'Metadata'>['topics'][number]>;

export const metadata: Handler<'Metadata'> = (request, context) => {
  const { broker, version } = context;
  const usesIds = request.topics?.some(({ name, topicId }) => name === null || topicId !== ZERO_UUID);
  const namesNothing = usesIds && request.topics?.every(({ topicId }) => topicId === ZERO_UUID);
  if (namesNothing || (usesIds && version < FIRST_VERSION_WITH_TOPIC_IDS)) {
    const errorCode = version < FIRST_VERSION_WITH_TOPIC_IDS ? Errors.INVALID_REQUEST : Errors.UNKNOWN_SERVER_ERROR;
    const topics = request.topics?.map(({ name, topicId }) => ({ errorCode, name: name ?? '', topicId }));
    context.respond({ errorCode, topics });
    return;
  }
  const withOperations = (topic: TopicResponse) =>
    typeof topic.name !== 'string' || topic.errorCode === Errors.TOPIC_AUTHORIZATION_FAILED
      ? topic
      : { ...topic, topicAuthorizedOperations: authorizedOperations(context, onTopic(topic.name)) };
  const topics = describeTopics(request, context);
  context.respond({
    brokers: broker.metadata
      .brokers()
      .filter(({ fenced }) => !fenced)
      .map(({ id, rack }) => ({ nodeId: id, ...context.addressOf(id), rack })),
    clusterId: broker.clusterId,
    controllerId: advertisedControllerId(broker),
    topics: request.includeTopicAuthorizedOperations ? topics.map(withOperations) : topics,
    ...(request.includeClusterAuthorizedOperations && { clusterAuthorizedOperations: clusterOperations(context) }),
  });
};

function describeTopics(
  { topics, allowAutoTopicCreation }: RequestBody<'Metadata'>,
  context: Context,
): TopicResponse[] {
  const { broker, version } = context;
  const known = describedTopics(broker);
  const isVisible = (name: string) => allows(context, 'Describe', onTopic(name));
  if (topics === null || (version === 0 && topics.length === 0)) {
    return known
      .all()
      .filter(({ name }) => isVisible(name))
      .map((topic) => describeTopic(topic, context));
  }
  const ids = new Set(topics.map(({ topicId }) => topicId).filter((id) => id !== ZERO_UUID));
  if (ids.size > 0) {
    return Array.from(ids, (topicId) => {
      const topic = known.withId(topicId);
      if (topic && isVisible(topic.name)) return describeTopic(topic, context);
      return { errorCode: topic ? Errors.TOPIC_AUTHORIZATION_FAILED : Errors.UNKNOWN_TOPIC_ID, name: null, topicId };
    });
  }
  const mayCreate = allowAutoTopicCreation && broker.config.get('auto.create.topics.enable');
  const missing: string[] = [];
  const described = [...new Set(topics.map(({ name }) => name ?? ''))].map((name) => {
    if (!isVisible(name)) return { errorCode: Errors.TOPIC_AUTHORIZATION_FAILED, name };
    const topic = known.named(name);
    if (topic) return describeTopic(topic, context);
    const errorCode =
      mayCreate && !mayCreateTopic(context, name) ? Errors.TOPIC_AUTHORIZATION_FAILED : missingTopicError(name);
    if (mayCreate && errorCode === Errors.UNKNOWN_TOPIC_OR_PARTITION) missing.push(name);
    return { errorCode, name, isInternal: isInternalTopic(name) };
  });
  if (missing.length > 0) autoCreateFor(context, missing);
  return described;
}

function describeTopic({ name, id, partitions }: TopicImage, context: Context): TopicResponse {
  const described = partitions.map((state, index) => describeOne(state, index, context));
  return { name, topicId: id, isInternal: isInternalTopic(name), partitions: described };
}

function describeOne(state: PartitionState, index: number, { broker, version }: Context) {
  const partition = describePartition(broker.metadata, state, index);
  const errorCode = state.leader === NO_LEADER ? Errors.LEADER_NOT_AVAILABLE : Errors.NONE;
  if (version > 0 || partition.offlineReplicas.length === 0) return Object.assign(partition, { errorCode });
  // The first version leaves out the brokers that it gives no address for.
  const isLive = (id: number) => !partition.offlineReplicas.includes(id);
  return {
    ...partition,
    errorCode: errorCode === Errors.NONE ? Errors.REPLICA_NOT_AVAILABLE : errorCode,
    replicaNodes: state.replicas.filter(isLive),
    isrNodes: state.isr.filter(isLive),
  };
}
