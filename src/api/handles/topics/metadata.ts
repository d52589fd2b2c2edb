import type { ResponseBody } from '../../../kafka/protocol/apis.js';
import { Errors } from '../../../kafka/protocol/error-codes.js';
import type { Uuid } from '../../../kafka/protocol/tables.js';
import type { Admin } from '../admin.js';
import { accepted, NotFoundError, notFound, UnavailableError } from '../errors.js';

type TopicAnswer = ResponseBody<'Metadata'>['topics'][number];

export interface PartitionState {
  readonly topic: string;
  readonly topicId: Uuid;
  readonly index: number;
  readonly leader: number | null;
  readonly leaderEpoch: number;
  readonly replicas: readonly number[];
  readonly isr: readonly number[];
}

export interface TopicState {
  readonly name: string;
  readonly id: Uuid;
  readonly isInternal: boolean;
  /** By index. */
  readonly partitions: readonly PartitionState[];
}

export function partitionName({ topic, index }: { topic: string; index: number }): string {
  return `${topic}-${index}`;
}

/** What each live broker knows of a topic. It never creates one. */
export async function topicViews(admin: Admin, name: string): Promise<(TopicState | undefined)[]> {
  const answers = await admin.askAll('Metadata', { topics: [{ name }], allowAutoTopicCreation: false });
  return [...answers.values()].map(({ topics: [topic] }) => topic && stateOf(admin, topic));
}

export async function findTopic(admin: Admin, name: string): Promise<TopicState | undefined> {
  return (await lookUp(admin, [{ name }]))[0];
}

export function allTopics(admin: Admin): Promise<TopicState[]> {
  return lookUp(admin, null);
}

export async function requireTopic(admin: Admin, name: string): Promise<TopicState> {
  const topic = await findTopic(admin, name);
  if (topic) return topic;
  const others = (await allTopics(admin)).filter((other) => !other.isInternal && other.name !== name);
  throw notFound(
    'topic',
    name,
    others.map((other) => other.name),
  );
}

/** For a name that may be a slip. A topic that has been deleted is no slip. */
export async function requireKnownTopic(admin: Admin, name: string): Promise<void> {
  if (!admin.topicsSeen.has(name)) await requireTopic(admin, name);
}

export function requirePartition({ name, partitions }: TopicState, index: number): PartitionState {
  const partition = partitions[index];
  if (partition) return partition;
  const present = partitions.length === 1 ? 'only partition 0' : `partitions 0 to ${partitions.length - 1}`;
  throw new NotFoundError(`The topic "${name}" has no partition ${index}. It has ${present}.`);
}

export function leaderOf(admin: Admin, partition: PartitionState): number {
  const { leader, replicas } = partition;
  if (leader !== null && admin.isRunning(leader)) return leader;
  const problem =
    leader === null
      ? `has no leader. Restart one of its replicas (${replicas.join(', ')})`
      : `is led by broker ${leader}, which is down. Restart it, or wait for an election with kafka.until()`;
  throw new UnavailableError(`${partitionName(partition)} ${problem}.`);
}

/** Brokers learn of a change a moment apart, so each partition is taken from the one that knows best. */
async function lookUp(admin: Admin, topics: { name: string }[] | null): Promise<TopicState[]> {
  const merged = new Map<string, TopicState & { partitions: PartitionState[] }>();
  for (const [broker, answer] of await admin.askAll('Metadata', { topics, allowAutoTopicCreation: false })) {
    for (const view of answer.topics.flatMap((topic) => stateOf(admin, topic) ?? [])) {
      const best = merged.get(view.name) ?? { ...view, partitions: [] };
      merged.set(view.name, best);
      if (best.id !== view.id) continue;
      for (const partition of view.partitions) {
        if (knowsBetter(broker, partition, best.partitions[partition.index]))
          best.partitions[partition.index] = partition;
      }
    }
  }
  return [...merged.values()];
}

export function knowsBetter(broker: number, view: PartitionState, best: PartitionState | undefined): boolean {
  const lead = view.leaderEpoch - (best?.leaderEpoch ?? -Infinity);
  return lead > 0 || (lead === 0 && view.leader === broker);
}

export function partitionState(
  topic: string,
  topicId: Uuid,
  answer: TopicAnswer['partitions'][number],
): PartitionState {
  return {
    topic,
    topicId,
    index: answer.partitionIndex,
    leader: answer.leaderId < 0 ? null : answer.leaderId,
    leaderEpoch: answer.leaderEpoch,
    replicas: answer.replicaNodes,
    isr: answer.isrNodes,
  };
}

function stateOf(admin: Admin, answer: TopicAnswer): TopicState | undefined {
  const { name, topicId, isInternal, errorCode } = answer;
  if (name === null || errorCode === Errors.UNKNOWN_TOPIC_OR_PARTITION) return undefined;
  const partitions = accepted(answer, `look up the topic "${name}"`).partitions.map((partition) =>
    partitionState(name, topicId, partition),
  );
  admin.topicsSeen.add(name);
  return { name, id: topicId, isInternal, partitions: partitions.sort((a, b) => a.index - b.index) };
}
