import type { Draft, ResponseBody } from '../../../protocol/apis.js';
import type { CoordinatorHost } from '../../coordinator-host.js';
import type { Progress, StreamsMember } from './member.js';
import type { StreamsGroup } from './streams-group.js';
import { listsOf, type TaskIds } from './tasks.js';
import { inputsOf, unforeseen } from './topology/topology.js';

export type Endpoint = Draft<NonNullable<ResponseBody<'StreamsGroupHeartbeat'>['partitionsByUserEndpoint']>[number]>;

/** Where the state of each partition can be queried: one entry for each member with an endpoint, the asker's last. */
export function partitionsByEndpoint(host: CoordinatorHost, group: StreamsGroup, asker: StreamsMember): Endpoint[] {
  const { endpoints } = group.memory;
  const others = group.memberList().filter(({ memberId }) => memberId !== asker.memberId);
  return [...others, asker].flatMap(({ memberId, profile: { userEndpoint }, progress }) => {
    if (!userEndpoint) return [];
    const endpoint = endpoints.get(memberId) ?? { userEndpoint, ...partitionsOf(host, group, progress) };
    endpoints.set(memberId, endpoint);
    return endpoint;
  });
}

function partitionsOf(host: CoordinatorHost, { memory }: StreamsGroup, { assigned }: Progress) {
  const subtopologies = memory.configuration?.subtopologies;
  if (!subtopologies) throw unforeseen();
  const readBy = ({ subtopologyId, partitions }: TaskIds) =>
    subtopologies
      .filter((subtopology) => subtopology.subtopologyId === subtopologyId)
      .flatMap(inputsOf)
      .map((name) => {
        const topic = host.topic(name);
        if (!topic) throw unforeseen();
        // Kafka limits how many a narrow topic lists, not which.
        return { topic: name, partitions: partitions.slice(0, topic.partitionCount) };
      });
  const { activeTasks, standbyTasks } = listsOf(assigned.keys());
  return { activePartitions: activeTasks.flatMap(readBy), standbyPartitions: standbyTasks.flatMap(readBy) };
}
