import type { Request, Response } from '../../kafka/protocol/apis.js';
import { decodeVersioned } from '../../kafka/protocol/data.js';
import { unlessMalformed } from '../batches.js';
import type { TopicNames } from '../entries.js';
import { commitParts, nameOf, placeName } from '../parts.js';
import { listOf, shortMemberId } from '../words.js';
import type { Phrase } from './phrase.js';

export function commitPhrase(request: Request<'OffsetCommit' | 'TxnOffsetCommit'>, names: TopicNames): Phrase {
  const offsets = commitParts(request, undefined, names).map((part) => `${placeName(part)}=${part.offset}`);
  return { asked: `${request.body.groupId} ${listOf(offsets, 8, ' ')}` };
}

/** What a coordinator's answer means, where it carries no error. */
export function coordinatorAnswer(response: Response, names: TopicNames): string | undefined {
  switch (response.api) {
    case 'FindCoordinator': {
      const { coordinators } = response.body;
      return listOf((coordinators.length > 0 ? coordinators : [response.body]).map(({ nodeId }) => `broker ${nodeId}`));
    }
    case 'JoinGroup': {
      const { generationId, memberId, leader } = response.body;
      return `generation ${generationId} as ${shortMemberId(memberId)}${memberId === leader ? ', the leader' : ''}`;
    }
    case 'SyncGroup':
      return syncAnswer(response);
    case 'ConsumerGroupHeartbeat':
    case 'ShareGroupHeartbeat': {
      const { memberEpoch, assignment } = response.body;
      if (memberEpoch < 0) return undefined;
      return `epoch ${memberEpoch}${assignment ? `, ${assigned(assignment.topicPartitions, names)}` : ''}`;
    }
    case 'StreamsGroupHeartbeat':
      return streamsAnswer(response);
    case 'OffsetFetch': {
      const topics = [...response.body.topics, ...response.body.groups.flatMap((group) => group.topics)];
      const offsets = topics.flatMap((topic) =>
        topic.partitions.map(
          ({ partitionIndex, committedOffset }) =>
            `${nameOf(topic, names)}[${partitionIndex}]=${committedOffset < 0 ? 'none' : committedOffset}`,
        ),
      );
      return listOf(offsets, 8, ' ') || 'no offsets';
    }
    case 'InitProducerId':
      return `producer ${response.body.producerId}, epoch ${response.body.producerEpoch}`;
    default:
      return undefined;
  }
}

/** Tasks have the names that Kafka Streams gives them: the subtopology, then the partition. */
function streamsAnswer({ body }: Response<'StreamsGroupHeartbeat'>): string | undefined {
  if (body.memberEpoch < 0) return undefined;
  const namesOf = (tasks: typeof body.activeTasks) =>
    listOf(
      (tasks ?? []).flatMap(({ subtopologyId, partitions }) => partitions.map((index) => `${subtopologyId}_${index}`)),
      12,
      ' ',
    );
  const [active, standby] = [namesOf(body.activeTasks), namesOf(body.standbyTasks)];
  const parts = [
    `epoch ${body.memberEpoch}`,
    body.activeTasks && (active ? `active ${active}` : 'no active tasks'),
    standby && `standby ${standby}`,
    ...(body.status ?? []).map(({ statusDetail }) => JSON.stringify(statusDetail)),
  ];
  return parts.filter(Boolean).join(', ');
}

function syncAnswer({ body: { assignment, protocolType } }: Response<'SyncGroup'>): string | undefined {
  if (protocolType !== null && protocolType !== 'consumer') return undefined;
  if (assignment.length === 0) return 'assigned nothing';
  const decoded = unlessMalformed(() => decodeVersioned('ConsumerProtocolAssignment', assignment));
  return decoded && assigned(decoded.data.assignedPartitions, () => undefined);
}

function assigned(topics: readonly { topic?: string; topicId?: string; partitions: number[] }[], names: TopicNames) {
  const places = topics
    .filter(({ partitions }) => partitions.length > 0)
    .map((topic) => `${nameOf(topic, names)}[${listOf(topic.partitions.map(String), 12, ',')}]`);
  return `assigned ${listOf(places) || 'nothing'}`;
}
