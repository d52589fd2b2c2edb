import { topicNameProblem } from '../../../cluster/controller/topic-names.js';
import { AWAY_EPOCH, JOIN_EPOCH } from '../../../cluster/groups/consumer/member.js';
import { GroupError } from '../../../cluster/groups/group-error.js';
import type { Heartbeat } from '../../../cluster/groups/streams/admission.js';
import { invalidTopology, requiredTopics, type Topology } from '../../../cluster/groups/streams/topology/topology.js';
import { isInternalTopic } from '../../../cluster/internal-topics.js';
import { type Asker, allows, mayDescribeTopics, onGroup } from '../../../cluster/security/acl/access.js';
import { Errors } from '../../../protocol/error-codes.js';

/** What is wrong with a heartbeat whatever the state of its group, in the order in which Kafka looks. */
export function refusalOf(request: Heartbeat, asker: Asker): GroupError | undefined {
  const { topology } = request;
  if (!allows(asker, 'Read', onGroup(request.groupId))) return new GroupError(Errors.GROUP_AUTHORIZATION_FAILED);
  const names = topology ? topicsOf(topology) : [];
  const badNames = namesProblem(names);
  if (badNames) return invalidTopology(badNames);
  if (!mayDescribeTopics(asker, names)) return new GroupError(Errors.TOPIC_AUTHORIZATION_FAILED);
  const problem = unsupportedPart(request) ?? problemWith(request);
  if (problem) return new GroupError(Errors.INVALID_REQUEST, problem);
  const changelogs = topology?.subtopologies.flatMap(({ stateChangelogTopics }) => stateChangelogTopics);
  const sized = changelogs?.find(({ partitions }) => partitions !== 0);
  return sized && invalidTopology(`Changelog topic ${sized.name} must leave its partition count to the broker.`);
}

function topicsOf(topology: Topology): string[] {
  const sinks = topology.subtopologies.flatMap(({ repartitionSinkTopics }) => repartitionSinkTopics);
  return [...new Set([...requiredTopics(topology), ...sinks])];
}

function namesProblem(names: readonly string[]): string | undefined {
  const internal = names.filter(isInternalTopic);
  if (internal.length > 0) return `A topology cannot use Kafka's internal topics ${internal.join()}.`;
  const invalid = names.filter((name) => topicNameProblem(name) !== undefined);
  return invalid.length > 0 ? `Topic names ${invalid.join()} are not valid topic names.` : undefined;
}

/** The protocol has room for these, but Kafka 4.3.1 has none of them. */
function unsupportedPart({ instanceId, taskOffsets, taskEndOffsets, warmupTasks, topology }: Heartbeat) {
  if (instanceId !== null) return 'Static membership is not yet supported.';
  if (taskOffsets) return 'TaskOffsets are not supported yet.';
  if (taskEndOffsets) return 'TaskEndOffsets are not supported yet.';
  if (warmupTasks?.length) return 'WarmupTasks are not supported yet.';
  const hasPatterns = topology?.subtopologies.some(({ sourceTopicRegex }) => sourceTopicRegex.length > 0);
  return hasPatterns ? 'Regular expressions for source topics are not supported yet.' : undefined;
}

function problemWith(request: Heartbeat): string | undefined {
  const { memberEpoch, topology } = request;
  const texts = { MemberId: request.memberId, GroupId: request.groupId, RackId: request.rackId };
  const [blank] = Object.entries(texts).find(([, text]) => text?.trim() === '') ?? [];
  if (blank) return `${blank} can't be empty.`;
  if (memberEpoch === AWAY_EPOCH) return "InstanceId can't be null.";
  if (memberEpoch < AWAY_EPOCH) return `MemberEpoch is ${memberEpoch}, but must be greater than or equal to -2.`;

  const lists = {
    ActiveTasks: request.activeTasks,
    StandbyTasks: request.standbyTasks,
    WarmupTasks: request.warmupTasks,
  };
  if (memberEpoch === JOIN_EPOCH) {
    if (request.rebalanceTimeoutMs === -1) return 'RebalanceTimeoutMs must be provided in first request.';
    const [claimed] = Object.entries(lists).find(([, tasks]) => tasks?.length !== 0) ?? [];
    if (claimed) return `${claimed} must be empty when (re-)joining.`;
    return topology ? undefined : 'Topology must be non-null when (re-)joining.';
  }
  const areGiven = new Set(Object.values(lists).map((tasks) => tasks !== null));
  if (areGiven.size > 1) return 'If one task-type is non-null, all must be non-null.';
  return topology ? 'Topology can only be provided when (re-)joining.' : undefined;
}
