import { ClientView, type ProcessStatus } from '../../../sim/processes/client-view.js';
import type { Context } from '../context.js';
import { skipTransient } from '../errors.js';
import { offsetsOf } from '../groups/group-offsets.js';
import { findGroup, type GroupState } from '../groups/group-state.js';
import { unreadiness } from '../groups/readiness.js';
import { findTopic, type PartitionState, partitionName } from '../topics/metadata.js';
import type { Position, Reader } from '../traffic/reader-watcher.js';

/** Kafka's default for `max.poll.interval.ms`, which no record may take longer than. */
const LONGEST_STEP_MS = 300_000;

/** What a consumer has yet to do. */
export interface Backlog {
  /** Tells one group's partition from another. */
  readonly key: string;
  readonly group: string;
  readonly reader: Reader;
  /** Completes a sentence that starts with the reader's name. */
  readonly description: string;
  /** Where it stands, and the last record that it has yet to get past. -1 where it has not joined or fetched. */
  readonly offset: number;
  readonly lastOffset: number;
  /**
   * - `retrying`: it is given the same records again and again.
   * - `hung`: its group has dropped it, or does not become stable.
   * - `member`: it is in its group, and may be slow or may have paused the partition.
   * - `uncommitted`: it has fetched all, and only a commit can show that it has handled that.
   * - `left`: it has left its group, or has exited.
   */
  readonly state: 'retrying' | 'hung' | 'member' | 'uncommitted' | 'left';
  /** Whether it was given records, and has not got past any. */
  readonly isAtFirstRecord: boolean;
}

/** What the test or a fault has crashed, stopped or paused is not expected to go on. */
function statusOf({ incarnation }: Reader): ProcessStatus {
  return incarnation instanceof ClientView ? incarnation.status : 'running';
}

export function livesInRealTime({ incarnation }: Reader): boolean {
  return !(incarnation instanceof ClientView) || incarnation.livesInRealTime;
}

/** A group or a partition that cannot be read now cannot be read by its consumers either. */
export async function findBacklogs(context: Context): Promise<Backlog[]> {
  const readers = context.runtime.readers.readers.filter((reader) => statusOf(reader) !== 'halted');
  const ids = new Set(readers.flatMap(({ hasLeft }) => [...hasLeft.keys()]));
  const ofGroup = async (id: string) => {
    // A group that has dropped its last member is deleted in time.
    const group = (await findGroup(context, id)) ?? { id, coordinator: -1, state: 'Dead', members: [] };
    const own = readers.filter(({ hasLeft }) => hasLeft.has(id));
    return backlogsOf(context, group, own);
  };
  const found = await Promise.all([...ids].map((id) => ofGroup(id).catch(skipTransient)));
  return found.flatMap((backlogs) => backlogs ?? []);
}

async function backlogsOf(context: Context, group: GroupState, readers: readonly Reader[]): Promise<Backlog[]> {
  const members = group.members.flatMap((member) => {
    const link = context.members.member(group.id, member.id)?.link;
    const reader = context.runtime.readers.readerOf(link);
    return reader && link?.isOpen && readers.includes(reader) ? [{ ...member, reader }] : [];
  });
  const [first] = members;
  const unready = first && (await unreadiness(context, { ...group, members }));
  const backlogs: Backlog[] = [];
  const addUnready = (reader: Reader, state: Backlog['state'], description: string) =>
    backlogs.push({
      key: group.id,
      group: group.id,
      reader,
      description,
      offset: -1,
      lastOffset: -1,
      state,
      isAtFirstRecord: false,
    });
  if (first && unready) {
    addUnready(
      first.reader,
      group.state === 'Stable' ? 'member' : 'hung',
      `is in the group "${group.id}", which ${unready}`,
    );
  }
  for (const reader of readers.filter((one) => !members.some((member) => member.reader === one))) {
    const isJoining = reader.incarnation && statusOf(reader) === 'running' && !reader.hasLeft.get(group.id);
    if (isJoining && reader.positions.size === 0)
      addUnready(reader, 'hung', `has yet to get into the group "${group.id}"`);
  }

  const offsets = await offsetsOf(context, group.id);
  const names = [...(context.members.groups.get(group.id)?.topics ?? [])];
  const topics = await Promise.all(names.map((name) => findTopic(context.admin, name)));
  const partitions = topics
    .flatMap((topic) => topic?.partitions ?? [])
    .map((partition) => {
      const committed = offsets[partition.topic]?.[partition.index];
      const positions = readers.flatMap((reader) => positionOf(reader, partition) ?? []);
      const offset = Math.max(committed ?? -1, ...positions.map((position) => position.offset));
      const firstDelivered = Math.min(...positions.map((position) => position.firstDelivered ?? Infinity));
      return { partition, committed, offset, firstDelivered };
    });
  const hasPassedAny = partitions.some(({ offset, firstDelivered }) => offset > firstDelivered);

  for (const { partition, committed, offset, firstDelivered } of partitions) {
    const owner = members.find(({ assignment }) => assignment[partition.topic]?.includes(partition.index))?.reader;
    const given = readers.find((one) => positionOf(one, partition)?.offset === offset && deliveriesOf(one, partition));
    const reader = owner ?? given;
    if (!reader || offset < 0) continue;
    const add = async (from: number, state: Backlog['state']) => {
      const records = await context.logs.read(partition, true, from);
      const [next, last] = [records[0], records.at(-1)];
      if (!next || !last) return false;
      backlogs.push({
        reader,
        state,
        group: group.id,
        key: `${group.id} ${partitionName(partition)}`,
        description: `has not got past offset ${next.offset} of ${partitionName(partition)}, in the group "${group.id}"`,
        offset: next.offset,
        lastOffset: last.offset,
        isAtFirstRecord: !hasPassedAny && given !== undefined,
      });
      return true;
    };
    const isMember = members.some((member) => member.reader === reader);
    const isBehind = await add(offset, stateOf(reader, group.id, isMember, deliveriesOf(reader, partition)));
    if (!isBehind && owner && firstDelivered < Infinity && mayGoOn(context, owner)) {
      await add(committed ?? firstDelivered, 'uncommitted');
    }
  }
  return backlogs;
}

function stateOf(reader: Reader, groupId: string, isMember: boolean, deliveries: number): Backlog['state'] {
  if (statusOf(reader) === 'ended') return 'left';
  // A client that pauses a partition may be given its records once more as it resumes or rejoins.
  if (deliveries > 2) return 'retrying';
  if (isMember) return 'member';
  return reader.hasLeft.get(groupId) ? 'left' : 'hung';
}

/**
 * Whether a child or a native client may yet commit or fetch. It may fetch ahead of its app, and sends heartbeats whatever
 * that is doing, so only time tells a slow one from one that has paused or never commits.
 */
export function mayGoOn({ runtime }: Context, reader: Reader): boolean {
  if (reader.incarnation === undefined) return false;
  const [pace, now] = [runtime.paces.of(reader.name), runtime.paces.now()];
  if (livesInRealTime(reader)) return now.realTime < pace.mayGoOnUntil;
  return runtime.isChild(reader.name) && pace.lastAct !== undefined && now.time < pace.lastAct.time + LONGEST_STEP_MS;
}

function positionOf({ positions }: Reader, { topic, topicId, index }: PartitionState): Position | undefined {
  return positions.get(`${topicId}/${index}`) ?? positions.get(`${topic}/${index}`);
}

function deliveriesOf(reader: Reader, partition: PartitionState): number {
  return positionOf(reader, partition)?.deliveries ?? 0;
}
