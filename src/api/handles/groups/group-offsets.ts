import { KafkaDoubleError } from '../../../base/errors.js';
import { Errors } from '../../../kafka/protocol/error-codes.js';
import type { Admin } from '../admin.js';
import { checkInteger, invalid, isObject } from '../arguments.js';
import type { Context } from '../context.js';
import { accepted } from '../errors.js';
import type { Logs } from '../topics/log-reader.js';
import { findTopic, requirePartition, requireTopic } from '../topics/metadata.js';
import { consumerOffset } from '../topics/partition-requests.js';
import type { Group, Offsets } from '../types.js';
import { coordinatorOf, mayHaveGroups } from './coordinator.js';
import { findGroup, type GroupState } from './group-state.js';
import { readsCommittedOnly, setShareOffsets, sharedTopics } from './share-groups.js';
import { ShareProgressReader } from './share-progress.js';

type Positions = Parameters<Group['setOffsets']>[0];

/** Later versions answer with topic ids alone. */
const OFFSET_FETCH_VERSION = 8;

/** For a share group, the first offsets whose delivery is not complete. */
export async function offsetsOf(context: Context, groupId: string): Promise<Offsets> {
  const offsets = await committedOffsets(context.admin, groupId);
  const { disturbances, readers } = context.runtime;
  // A client may leave a commit that a fault has cost it to its next one, which in production would come soon.
  for (const { topic, partition, offset } of disturbances.mayHaveLostCommits ? readers.commitsLeftBehind(groupId) : [])
    offsets[topic] = { ...offsets[topic], [partition]: Math.max(offset, offsets[topic]?.[partition] ?? 0) };
  const group = Object.keys(offsets).length === 0 ? await findGroup(context, groupId) : undefined;
  if (!group?.isShare) return offsets;
  const shares = new ShareProgressReader(context, groupId);
  for (const name of (await sharedTopics(context, group)).sort()) {
    const starts: Offsets[string] = {};
    for (const partition of (await findTopic(context.admin, name))?.partitions ?? []) {
      const progress = await shares.of(partition);
      if (progress) starts[partition.index] = progress.offset;
    }
    if (Object.keys(starts).length > 0) offsets[name] = starts;
  }
  return offsets;
}

async function committedOffsets(admin: Admin, groupId: string): Promise<Offsets> {
  if (!(await mayHaveGroups(admin))) return {};
  const coordinator = await coordinatorOf(admin, 'group', groupId);
  const request = { groups: [{ groupId, topics: null }] };
  const { groups } = await admin.runtime.call(coordinator, 'OffsetFetch', request, OFFSET_FETCH_VERSION);
  const action = `read the offsets of the group "${groupId}"`;
  const entries = accepted(groups[0], action).topics.flatMap(({ name, partitions }) => {
    const committed = partitions.filter((partition) => accepted(partition, action).committedOffset >= 0);
    const offsets = Object.fromEntries(committed.map((one) => [one.partitionIndex, one.committedOffset]));
    return committed.length > 0 ? [[name, offsets] as const] : [];
  });
  return Object.fromEntries(entries.sort(([a], [b]) => (a < b ? -1 : 1)));
}

/** `option` names the offsets of one topic in errors. */
export function checkPartitionOffsets(option: string, offsets: unknown): void {
  const expected = 'offsets by partition, such as { 0: 5 }';
  if (!isObject(offsets) || Object.keys(offsets).length === 0) throw invalid(option, expected, offsets);
  for (const [index, offset] of Object.entries(offsets)) {
    if (!/^\d+$/.test(index)) throw invalid(option, expected, offsets);
    checkInteger(`${option}.${index}`, offset, 0);
  }
}

export async function setOffsets(context: Context, groupId: string, positions: Positions): Promise<void> {
  const { admin } = context;
  if (!isObject(positions) || Object.keys(positions).length === 0) {
    throw invalid('offsets', "positions by topic, such as { orders: 'earliest' }", positions);
  }
  for (const [name, position] of Object.entries(positions)) {
    if (typeof position !== 'string') checkPartitionOffsets(`offsets.${name}`, position);
    else if (position !== 'earliest' && position !== 'latest') {
      throw invalid(`offsets.${name}`, "'earliest', 'latest' or offsets by partition", position);
    }
  }
  const action = `set the offsets of the group "${groupId}"`;
  await admin.change(`the coordinator to ${action}`, async () => {
    const topics = await Promise.all(Object.entries(positions).map((entry) => resolve(admin, ...entry)));
    const group = await findGroup(context, groupId);
    if (group?.isShare) return setShareOffsets(context, group, topics);
    const coordinator = await coordinatorOf(admin, 'group', groupId);
    const response = await admin.runtime.call(coordinator, 'OffsetCommit', { groupId, topics });
    for (const answer of response.topics.flatMap(({ partitions }) => partitions)) {
      if (answer.errorCode === Errors.UNKNOWN_MEMBER_ID) {
        throw new KafkaDoubleError(
          `Cannot ${action} while it has members. Set them before its consumers start, or stop those first.`,
        );
      }
      accepted(answer, action);
    }
  });
}

async function resolve(admin: Admin, name: string, position: Positions[string]) {
  const topic = await requireTopic(admin, name);
  const partitions =
    typeof position === 'string'
      ? await Promise.all(
          topic.partitions.map(async (partition) => ({
            partitionIndex: partition.index,
            committedOffset: await consumerOffset(admin, partition, position),
          })),
        )
      : Object.entries(position).map(([index, committedOffset]) => ({
          partitionIndex: requirePartition(topic, Number(index)).index,
          committedOffset,
        }));
  return { name, topicId: topic.id, partitions };
}

export interface PartitionLag {
  readonly topic: string;
  readonly index: number;
  readonly committed: number | undefined;
  /** How many deliverable records lie at or past the committed offset. */
  readonly records: number;
}

/** Over the topics that its members subscribe to. A group without members is judged by those that it has used. */
export async function lagOf(context: Context, group: GroupState, logs: Logs = context.logs): Promise<PartitionLag[]> {
  const { admin, members } = context;
  const offsets = new Map(Object.entries(await offsetsOf(context, group.id)));
  const subscribed = group.members.flatMap(({ subscription, assignment }) => [
    ...subscription,
    ...Object.keys(assignment),
  ]);
  const used = [...offsets.keys(), ...(members.groups.get(group.id)?.topics ?? [])];
  const names = [...new Set(subscribed.length > 0 ? subscribed : used)].sort();
  const topics = await Promise.all(names.map((name) => findTopic(admin, name)));
  const committedOnly = !group.isShare || (await readsCommittedOnly(context, group.id));
  const shares = group.isShare ? new ShareProgressReader(context, group.id) : undefined;
  return Promise.all(
    topics
      .flatMap((topic) => topic?.partitions ?? [])
      .map(async (partition) => {
        const { topic, index } = partition;
        const committed = offsets.get(topic)?.[index];
        const ahead = await logs.read(partition, committedOnly, committed);
        const progress = await shares?.of(partition);
        return {
          topic,
          index,
          committed,
          records: ahead.filter(({ offset }) => !progress?.isCompleteAt(offset)).length,
        };
      }),
  );
}
