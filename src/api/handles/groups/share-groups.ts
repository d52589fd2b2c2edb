import { KafkaDoubleError } from '../../../base/errors.js';
import { Errors } from '../../../kafka/protocol/error-codes.js';
import type { Context } from '../context.js';
import { accepted } from '../errors.js';
import { findTopic, partitionName } from '../topics/metadata.js';
import { byTopic } from './consumer-protocol.js';
import type { GroupState, MemberState } from './group-state.js';

export async function describeShareGroup(
  context: Context,
  coordinator: number,
  id: string,
): Promise<GroupState | undefined> {
  if (!(await context.admin.offers('ShareGroupDescribe'))) return undefined;
  const [answer] = (await context.runtime.call(coordinator, 'ShareGroupDescribe', { groupIds: [id] })).groups;
  // A cluster that has turned the protocol off still offers its APIs.
  if (answer?.errorCode === Errors.GROUP_ID_NOT_FOUND || answer?.errorCode === Errors.UNSUPPORTED_VERSION)
    return undefined;
  const { groupState, groupEpoch, members: described } = accepted(answer, `describe the group "${id}"`);
  const members = described.map(({ memberId, clientId, subscribedTopicNames, assignment }) => ({
    id: memberId,
    instanceId: null,
    clientId,
    subscription: [...subscribedTopicNames],
    assignment: byTopic(
      assignment.topicPartitions.map(({ topicName, partitions }) => ({ topic: topicName, partitions })),
    ),
  }));
  const behind = described.find(({ memberEpoch }) => memberEpoch !== groupEpoch);
  const unsettled = behind
    ? `has not told the member ${behind.memberId} its assignment`
    : await unassigned(context, members);
  return { id, coordinator, state: groupState, members, isShare: true, unsettled };
}

async function unassigned({ admin }: Context, members: readonly MemberState[]): Promise<string | undefined> {
  const names = [...new Set(members.flatMap(({ subscription }) => subscription))];
  const topics = await Promise.all(names.map((name) => findTopic(admin, name)));
  const assigned = new Set(
    members.flatMap(({ assignment }) =>
      Object.entries(assignment).flatMap(([topic, indexes]) => indexes.map((index) => partitionName({ topic, index }))),
    ),
  );
  const idle = topics
    .flatMap((topic) => topic?.partitions ?? [])
    .find((partition) => !assigned.has(partitionName(partition)));
  return idle && `has not assigned ${partitionName(idle)}`;
}

export async function visitShareGroup(
  { runtime }: Context,
  { id: groupId, coordinator, members }: GroupState,
): Promise<string> {
  const memberId = runtime.random.kafkaUuid();
  const subscribedTopicNames = [...new Set(members.flatMap(({ subscription }) => subscription))];
  const answer = await runtime.call(coordinator, 'ShareGroupHeartbeat', { groupId, memberId, subscribedTopicNames });
  accepted(answer, `rebalance the group "${groupId}"`);
  return memberId;
}

export async function setShareOffsets(
  { runtime }: Context,
  { id: groupId, coordinator }: GroupState,
  positions: readonly { name: string; partitions: readonly { partitionIndex: number; committedOffset: number }[] }[],
): Promise<void> {
  const action = `set the offsets of the group "${groupId}"`;
  const topics = positions.map(({ name, partitions }) => ({
    topicName: name,
    partitions: partitions.map(({ partitionIndex, committedOffset }) => ({
      partitionIndex,
      startOffset: committedOffset,
    })),
  }));
  const response = await runtime.call(coordinator, 'AlterShareGroupOffsets', { groupId, topics });
  if (response.errorCode === Errors.NON_EMPTY_GROUP) {
    throw new KafkaDoubleError(`Cannot ${action} while it has members. Stop its consumers first.`);
  }
  for (const { partitions } of accepted(response, action).responses)
    for (const answer of partitions) accepted(answer, action);
}

/** The topics for which the group has state. */
export async function sharedTopics({ runtime }: Context, { id: groupId, coordinator }: GroupState): Promise<string[]> {
  const { groups } = await runtime.call(coordinator, 'DescribeShareGroupOffsets', {
    groups: [{ groupId, topics: null }],
  });
  return accepted(groups[0], `read the offsets of the group "${groupId}"`).topics.map(({ topicName }) => topicName);
}

const GROUP_RESOURCE = 32;

/** By default a share group is also sent the records of aborted and open transactions. */
export async function readsCommittedOnly({ admin }: Context, groupId: string): Promise<boolean> {
  const resource = {
    resourceType: GROUP_RESOURCE,
    resourceName: groupId,
    configurationKeys: ['share.isolation.level'],
  };
  const { results } = await admin.askAny('DescribeConfigs', { resources: [resource] });
  return accepted(results[0], `read the settings of the group "${groupId}"`).configs[0]?.value === 'read_committed';
}
