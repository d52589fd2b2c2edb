import { NO_LEADER } from '../../../cluster/controller/metadata.js';
import { isInternalTopic } from '../../../cluster/internal-topics.js';
import { allows, authorizedOperations, onTopic } from '../../../cluster/security/acl/access.js';
import type { Draft, ResponseBody } from '../../../protocol/apis.js';
import { Errors } from '../../../protocol/error-codes.js';
import type { Handler } from '../../handler.js';
import { describedTopics, describePartition, missingTopicError } from './descriptions.js';

type Response = ResponseBody<'DescribeTopicPartitions'>;

export const describeTopicPartitions: Handler<'DescribeTopicPartitions'> = (request, context) => {
  const { metadata, config } = context.broker;
  const { cursor } = request;
  const named = request.topics.map(({ name }) => name);
  if (cursor && (cursor.partitionIndex < 0 || (named.length > 0 && !named.includes(cursor.topicName)))) {
    context.respond({ topics: named.map((name) => ({ name, errorCode: Errors.INVALID_REQUEST })) });
    return;
  }
  const known = describedTopics(context.broker);
  const names = named.length > 0 ? [...new Set(named)] : known.all().map(({ name }) => name);
  let room = Math.max(1, Math.min(request.responsePartitionLimit, config.get('max.request.partition.size.limit')));
  const topics: Draft<Response['topics'][number]>[] = [];
  let nextCursor: Response['nextCursor'] = null;

  const remaining = names.filter((name) => name >= (cursor?.topicName ?? '')).sort();
  const isVisible = (name: string) => allows(context, 'Describe', onTopic(name));
  for (const name of remaining.filter(isVisible)) {
    if (room === 0) {
      nextCursor ??= { topicName: name, partitionIndex: 0 };
      break;
    }
    const topic = known.named(name);
    const common = {
      name,
      isInternal: isInternalTopic(name),
      topicAuthorizedOperations: authorizedOperations(context, onTopic(name)),
    };
    if (!topic) {
      topics.push({ ...common, errorCode: missingTopicError(name) });
      continue;
    }
    const first = name === cursor?.topicName ? cursor.partitionIndex : 0;
    const partitions = topic.partitions.slice(first, first + room).map((state, index) => ({
      ...describePartition(metadata, state, first + index),
      eligibleLeaderReplicas: state.elr,
      lastKnownElr: state.lastKnownLeader === NO_LEADER ? [] : [state.lastKnownLeader],
    }));
    if (first + room < topic.partitions.length) nextCursor = { topicName: name, partitionIndex: first + room };
    room -= partitions.length;
    topics.push({ ...common, topicId: topic.id, partitions });
  }
  const hidden = named.length > 0 ? remaining.filter((name) => !isVisible(name)) : [];
  for (const name of hidden) topics.push({ name, errorCode: Errors.TOPIC_AUTHORIZATION_FAILED });
  context.respond({ topics, nextCursor });
};
