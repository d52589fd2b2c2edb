import type { BrokerNode } from '../../../cluster/broker-node.js';
import { gather } from '../../../cluster/gather.js';
import { GroupError } from '../../../cluster/groups/group-error.js';
import { offersShareGroups } from '../../../cluster/groups/share/settings.js';
import { allows, onGroup, onTopic } from '../../../cluster/security/acl/access.js';
import { type Acknowledgement, areWellFormed } from '../../../cluster/share/acknowledgements.js';
import type { SessionMember } from '../../../cluster/share/share-sessions.js';
import type { ShareKey } from '../../../cluster/share/state/state-records.js';
import type { RequestBody } from '../../../protocol/apis.js';
import { Errors } from '../../../protocol/error-codes.js';
import type { Uuid } from '../../../protocol/tables.js';
import type { RequestContext } from '../../handler.js';
import type { LeaderHints } from '../logs/leader-hints.js';

// What ShareFetch and ShareAcknowledge have in common.

const MAX_MEMBER_ID_LENGTH = 36;

type Request = RequestBody<'ShareFetch' | 'ShareAcknowledge'>;
type Context = Pick<RequestContext<'ShareFetch'>, 'broker' | 'caller'>;

export interface PartitionRequest {
  readonly key: ShareKey;
  readonly acknowledgements: readonly Acknowledgement[];
}

export interface Acknowledged {
  readonly key: ShareKey;
  readonly errorCode: number;
  readonly errorMessage: string | null;
}

export function isMemberId(memberId: string | null): memberId is string {
  return memberId !== null && memberId !== '' && memberId.length <= MAX_MEMBER_ID_LENGTH;
}

export function senderOf({ groupId, memberId }: Request, context: Context): SessionMember | number {
  const { broker, caller } = context;
  if (!offersShareGroups(broker.host)) return Errors.UNSUPPORTED_VERSION;
  if (groupId !== null && !allows(context, 'Read', onGroup(groupId))) return Errors.GROUP_AUTHORIZATION_FAILED;
  return groupId !== null && isMemberId(memberId) ? { groupId, memberId, owner: caller.owner } : Errors.INVALID_REQUEST;
}

export function partitionsOf({ topics }: Request, groupId: string): PartitionRequest[] {
  return topics.flatMap(({ topicId, partitions }) =>
    partitions.map(({ partitionIndex: partition, acknowledgementBatches }) => ({
      key: { groupId, topicId, partition },
      acknowledgements: acknowledgementBatches,
    })),
  );
}

/** A topic id that the broker does not know is not refused here, but as unknown. */
export function isForbidden(context: Context, { topicId }: ShareKey): boolean {
  const topic = context.broker.metadata.topicById(topicId);
  return topic !== undefined && !allows(context, 'Read', onTopic(topic.name));
}

/** Each partition succeeds or fails alone. */
export function acknowledgeAll(
  context: Context,
  member: SessionMember,
  request: Request,
  done: (results: Acknowledged[]) => void,
): void {
  const { broker } = context;
  const partitions = partitionsOf(request, member.groupId);
  const hasNews = partitions.some(({ acknowledgements }) => acknowledgements.length > 0);
  gather<PartitionRequest, Acknowledged | undefined>(
    partitions,
    ({ key, acknowledgements }, finished) => {
      const answer = (refusal?: GroupError) =>
        finished({ key, errorCode: refusal?.code ?? Errors.NONE, errorMessage: refusal?.detail ?? null });
      const topic = broker.metadata.topicById(key.topicId);
      const partition = broker.sharePartitions.find(key);
      if (!topic) answer(new GroupError(Errors.UNKNOWN_TOPIC_ID));
      else if (!areWellFormed(acknowledgements, request.isRenewAck)) answer(new GroupError(Errors.INVALID_REQUEST));
      else if (isForbidden(context, key)) answer(new GroupError(Errors.TOPIC_AUTHORIZATION_FAILED));
      else if (topic.partitions[key.partition] && acknowledgements.length === 0)
        hasNews ? answer() : finished(undefined);
      else if (!topic.partitions[key.partition]) answer(new GroupError(Errors.UNKNOWN_TOPIC_OR_PARTITION));
      else if (!partition) answer(new GroupError(Errors.UNKNOWN_TOPIC_OR_PARTITION, 'Nothing was fetched from it.'));
      else partition.acknowledge(member, acknowledgements, answer);
    },
    (results) => done(results.flatMap((result) => result ?? [])),
  );
}

/** Groups the answers by topic, and tells a client that came to the wrong broker where to go. */
export function responsesOf<Answer extends { key: ShareKey; errorCode: number }>(
  broker: BrokerNode,
  hints: LeaderHints,
  answers: readonly Answer[],
) {
  const byTopic = new Map<Uuid, Answer[]>(answers.map(({ key }) => [key.topicId, []]));
  for (const answer of answers) byTopic.get(answer.key.topicId)?.push(answer);
  return Array.from(byTopic, ([topicId, ofTopic]) => ({
    topicId,
    partitions: ofTopic.map(({ key: { partition }, ...answer }) => {
      const topic = answer.errorCode === Errors.NOT_LEADER_OR_FOLLOWER && broker.metadata.topicById(topicId);
      return {
        ...answer,
        partitionIndex: partition,
        ...(topic && { currentLeader: hints.currentLeader(topic.name, partition) }),
      };
    }),
  }));
}
