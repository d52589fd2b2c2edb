import type { Draft, ResponseBody } from '../../../protocol/apis.js';
import type { Shard } from '../shard.js';
import { requireStreamsGroup } from './publish.js';
import { StreamsGroup } from './streams-group.js';
import { listsOf } from './tasks.js';
import { readySubtopologies } from './topology/configure.js';
import { type Subtopology, sortedBy } from './topology/topology.js';

export type StreamsDescription = Draft<ResponseBody<'StreamsGroupDescribe'>['groups'][number]>;

/** The topology shows the sizes of its internal topics only while they all exist. */
export function describeStreamsGroup(shard: Shard, groupId: string): StreamsDescription {
  const group = requireStreamsGroup(shard.replicated(), groupId);
  const live = shard.groups.get(groupId);
  const sized = live instanceof StreamsGroup ? readySubtopologies(live.memory.configuration) : undefined;
  return {
    groupId,
    groupState: group.state,
    groupEpoch: group.generation,
    assignmentEpoch: group.assignmentEpoch,
    topology: { epoch: group.topology.epoch, subtopologies: (sized ?? group.topology.subtopologies).map(inOrder) },
    members: group.memberList().map(({ memberId, profile, progress, target = [] }) => ({
      ...profile,
      memberId,
      memberEpoch: progress.epoch,
      assignment: listsOf(progress.assigned.keys()),
      targetAssignment: listsOf(target),
    })),
  };
}

function inOrder(subtopology: Subtopology) {
  return {
    subtopologyId: subtopology.subtopologyId,
    sourceTopics: subtopology.sourceTopics.toSorted(),
    repartitionSinkTopics: subtopology.repartitionSinkTopics.toSorted(),
    repartitionSourceTopics: sortedBy(subtopology.repartitionSourceTopics, ({ name }) => name),
    stateChangelogTopics: sortedBy(subtopology.stateChangelogTopics, ({ name }) => name),
  };
}
