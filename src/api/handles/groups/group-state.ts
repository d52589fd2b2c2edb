import { Errors } from '../../../kafka/protocol/error-codes.js';
import type { Context } from '../context.js';
import { accepted, notFound } from '../errors.js';
import type { GroupMember } from '../types.js';
import { assignmentIn, byTopic, subscriptionIn } from './consumer-protocol.js';
import { coordinatorOf, mayHaveGroups } from './coordinator.js';
import { describeShareGroup } from './share-groups.js';
import { describeStreamsGroup } from './streams-groups.js';

export interface MemberState extends GroupMember {
  readonly instanceId: string | null;
}

export interface GroupState {
  readonly id: string;
  readonly coordinator: number;
  readonly state: string;
  readonly members: readonly MemberState[];
  /** What a new member of a classic group would have to offer. A KIP-848 group has none. */
  readonly classic?: { readonly protocolType: string; readonly protocol: string; readonly metadata?: Buffer };
  readonly isStreams?: boolean;
  readonly isShare?: boolean;
  /** What a share group has yet to do, as the end of a sentence. Kafka calls it stable as soon as it has a member. */
  readonly unsettled?: string | undefined;
}

export async function findGroup(context: Context, id: string): Promise<GroupState | undefined> {
  const { admin } = context;
  if (!(await mayHaveGroups(admin))) return undefined;
  const coordinator = await coordinatorOf(admin, 'group', id);
  const classic = await describeClassic(context, coordinator, id);
  if (classic || !(await admin.offers('ConsumerGroupDescribe'))) return classic;
  return (
    (await describeConsumerGroup(context, coordinator, id)) ??
    (await describeShareGroup(context, coordinator, id)) ??
    describeStreamsGroup(context, coordinator, id)
  );
}

export async function requireGroup(context: Context, id: string): Promise<GroupState> {
  const group = await findGroup(context, id);
  if (group) return group;
  const answers = await context.admin.askAll('ListGroups', {});
  const others = [...answers.values()].flatMap(({ groups }) => groups.map(({ groupId }) => groupId));
  throw notFound(
    'group',
    id,
    others.filter((other) => other !== id),
  );
}

async function describeClassic(context: Context, coordinator: number, id: string): Promise<GroupState | undefined> {
  const [answer] = (await context.runtime.call(coordinator, 'DescribeGroups', { groups: [id] })).groups;
  if (answer?.errorCode === Errors.GROUP_ID_NOT_FOUND) return undefined;
  const { groupState, protocolType, protocolData, members } = accepted(answer, `describe the group "${id}"`);
  if (groupState === 'Dead') return undefined;
  const isConsumer = protocolType === 'consumer';
  return {
    id,
    coordinator,
    state: groupState,
    classic: { protocolType, protocol: protocolData, metadata: members[0]?.memberMetadata },
    members: members.map(({ memberId, groupInstanceId, clientId, memberMetadata, memberAssignment }) => ({
      id: memberId,
      instanceId: groupInstanceId,
      clientId,
      // The coordinator tells subscriptions only while the group is stable.
      subscription:
        isConsumer && memberMetadata.length > 0
          ? subscriptionIn(memberMetadata)
          : [...(context.members.member(id, memberId)?.subscription ?? [])],
      assignment: isConsumer ? assignmentIn(memberAssignment) : {},
    })),
  };
}

async function describeConsumerGroup({ runtime }: Context, coordinator: number, id: string) {
  const [answer] = (await runtime.call(coordinator, 'ConsumerGroupDescribe', { groupIds: [id] })).groups;
  if (answer?.errorCode === Errors.GROUP_ID_NOT_FOUND || answer?.errorCode === Errors.UNSUPPORTED_VERSION)
    return undefined;
  const { groupState, members } = accepted(answer, `describe the group "${id}"`);
  return {
    id,
    coordinator,
    state: groupState,
    members: members.map(({ memberId, instanceId, clientId, subscribedTopicNames, assignment }) => ({
      id: memberId,
      instanceId,
      clientId,
      subscription: [...subscribedTopicNames],
      assignment: byTopic(
        assignment.topicPartitions.map(({ topicName, partitions }) => ({ topic: topicName, partitions })),
      ),
    })),
  };
}
