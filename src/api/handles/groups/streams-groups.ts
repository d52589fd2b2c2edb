import { KafkaDoubleError } from '../../../base/errors.js';
import { Errors } from '../../../kafka/protocol/error-codes.js';
import type { Context } from '../context.js';
import { accepted } from '../errors.js';
import { findTopic } from '../topics/metadata.js';
import { coordinatorOf } from './coordinator.js';
import type { GroupState } from './group-state.js';
import { inputsOf, partitionsOfTasks } from './streams-tasks.js';

/** A member subscribes to every input of the topology, and is assigned the partitions of its active tasks. */
export async function describeStreamsGroup(
  { admin, runtime }: Context,
  coordinator: number,
  id: string,
): Promise<GroupState | undefined> {
  if (!(await admin.offers('StreamsGroupDescribe'))) return undefined;
  const [answer] = (await runtime.call(coordinator, 'StreamsGroupDescribe', { groupIds: [id] })).groups;
  // A cluster that has turned the protocol off still offers its APIs.
  if (answer?.errorCode === Errors.GROUP_ID_NOT_FOUND || answer?.errorCode === Errors.UNSUPPORTED_VERSION)
    return undefined;
  const { groupState, topology, members } = accepted(answer, `describe the group "${id}"`);
  const subtopologies = topology?.subtopologies ?? [];
  const subscription = [...new Set(subtopologies.flatMap(inputsOf))].sort();
  const topics = await Promise.all(subscription.map((name) => findTopic(admin, name)));
  const sizeOf = (name: string) => topics.find((topic) => topic?.name === name)?.partitions.length ?? 0;
  return {
    id,
    coordinator,
    state: groupState,
    isStreams: true,
    members: members.map(({ memberId, instanceId, clientId, assignment }) => ({
      id: memberId,
      instanceId,
      clientId,
      subscription,
      assignment: partitionsOfTasks(subtopologies, assignment.activeTasks, sizeOf),
    })),
  };
}

/** Joins with the topology that the members brought, as no other is let in and no API tells all of it. */
export async function visitStreamsGroup(
  context: Context,
  groupId: string,
  rebalanceTimeoutMs: number,
): Promise<string> {
  const { admin, runtime, members } = context;
  const action = `rebalance the group "${groupId}"`;
  const topology = members.groups.get(groupId)?.topology;
  if (!topology) throw new KafkaDoubleError(`Cannot ${action}: none of its members joined through kafka.brokers.`);
  const memberId = runtime.random.kafkaUuid();
  const tasks = { activeTasks: [], standbyTasks: [], warmupTasks: [] };
  const request = { groupId, memberId, processId: memberId, rebalanceTimeoutMs, topology, ...tasks };
  accepted(await runtime.call(await coordinatorOf(admin, 'group', groupId), 'StreamsGroupHeartbeat', request), action);
  return memberId;
}
