import type { Request } from '../kafka/protocol/apis.js';
import type { TopicNames } from './entries.js';
import { nameOf } from './parts.js';
import { listOf, printable } from './words.js';

/** A request in a few words, such as "Produce to invoices" or "OffsetCommit for billing". */
export function describeRequest(request: Request, names: TopicNames): string {
  const subjects = subjectsOf(request, names);
  if (subjects.length === 0) return request.api;
  const preposition = request.api === 'Produce' ? 'to' : request.api === 'Fetch' ? 'from' : 'for';
  return printable(`${request.api} ${preposition} ${listOf(subjects)}`);
}

/** The group, the transactional id or the topics that a request is about. */
export function subjectsOf(request: Request, names: TopicNames): string[] {
  return [...new Set(mentioned(request, names))].filter((subject): subject is string => Boolean(subject));
}

function mentioned(request: Request, names: TopicNames): readonly (string | null)[] {
  switch (request.api) {
    case 'Produce':
      return request.body.topicData.map((topic) => nameOf(topic, names));
    case 'FindCoordinator':
      return [request.body.key, ...request.body.coordinatorKeys];
    case 'OffsetFetch':
      return [request.body.groupId, ...request.body.groups.map(({ groupId }) => groupId)];
    case 'AddPartitionsToTxn':
      return [request.body.v3AndBelowTransactionalId];
    case 'DeleteTopics':
      return [...request.body.topicNames, ...request.body.topics.map((topic) => nameOf(topic, names))];
    case 'DescribeGroups':
      return request.body.groups;
    case 'DeleteGroups':
      return request.body.groupsNames;
    case 'DescribeConfigs':
    case 'AlterConfigs':
    case 'IncrementalAlterConfigs':
      return request.body.resources.map(({ resourceName }) => resourceName);
    case 'Fetch':
    case 'ListOffsets':
    case 'OffsetForLeaderEpoch':
    case 'Metadata':
    case 'CreateTopics':
    case 'CreatePartitions':
    case 'DeleteRecords':
      return (request.body.topics ?? []).map((topic) => nameOf(topic, names));
    default: {
      const { body } = request;
      if ('groupId' in body) return [body.groupId];
      if ('groupIds' in body) return body.groupIds;
      return 'transactionalId' in body ? [body.transactionalId] : [];
    }
  }
}
