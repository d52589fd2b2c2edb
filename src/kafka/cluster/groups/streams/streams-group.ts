import { Errors } from '../../../protocol/error-codes.js';
import type { Committer, Group, PartitionCheck, StateRecord } from '../group.js';
import { GroupError } from '../group-error.js';
import type { Shard } from '../shard.js';
import type { Endpoint } from './endpoints.js';
import { heldSince, isReconciled, type StreamsMember } from './member.js';
import { recordsBetween } from './records.js';
import { type TaskKey, taskKey, taskOf } from './tasks.js';
import { renewSession, watchRevocation } from './timeouts.js';
import type { Configuration } from './topology/configure.js';
import { readerOf, type Topology } from './topology/topology.js';

const MEMBER_EPOCH_COMMITS_SINCE = 9;

/** What Kafka keeps of a group in no record, and so loses with its coordinator. */
export interface Memory {
  /** As of the last heartbeat that found the topics changed. */
  configuration?: Configuration;
  /** From this group epoch on, the topics need no second look until one of them changes. */
  currentFromEpoch?: number | undefined;
  shutdownRequestedBy?: string | undefined;
  /** Moves whenever the tasks of a member with an endpoint change. */
  endpointEpoch: number;
  /** What has been told of each member's endpoint, since the member or the configuration last changed. */
  readonly endpoints: Map<string, Endpoint>;
}

export const blankMemory = (): Memory => ({ endpointEpoch: 0, endpoints: new Map() });

/**
 * A group of KIP-1071: as a consumer group, but the coordinator knows the application's topology, and assigns tasks.
 * An operation changes a `copy`, which `publish` then writes and puts in the original's place.
 */
export class StreamsGroup implements Group {
  readonly type = 'streams';
  readonly protocolType = 'streams';
  /** The group epoch. It moves whenever a new target assignment is needed. */
  generation = 1;
  /** Of the topology's topics, as they were in this epoch. */
  metadataHash = 0;
  /** The topology's epoch if its topics were in order in this group epoch, and otherwise -1. */
  validatedTopologyEpoch = 0;
  standbyCount = 0;
  assignmentEpoch = 1;
  assignmentTimestamp = 0;
  /** The first member's. It never changes. */
  topology: Topology = { epoch: -1, subtopologies: [] };
  members = new Map<string, StreamsMember>();
  /** Copies share it, so a change holds even if the operation fails. */
  memory = blankMemory();

  constructor(readonly id: string) {}

  copy(): StreamsGroup {
    return Object.assign(new StreamsGroup(this.id), this, { members: new Map(this.members) });
  }

  get isEmpty(): boolean {
    return this.members.size === 0;
  }

  get state(): 'Empty' | 'NotReady' | 'Assigning' | 'Reconciling' | 'Stable' {
    if (this.isEmpty) return 'Empty';
    if (this.validatedTopologyEpoch !== this.topology.epoch) return 'NotReady';
    if (this.generation > this.assignmentEpoch) return 'Assigning';
    return this.memberList().every((member) => isReconciled(member, this.assignmentEpoch)) ? 'Stable' : 'Reconciling';
  }

  memberList(): StreamsMember[] {
    return [...this.members.values()];
  }

  requireMember(memberId: string): StreamsMember {
    const member = this.members.get(memberId);
    if (member) return member;
    throw new GroupError(Errors.UNKNOWN_MEMBER_ID, `Member ${memberId} is not a member of group ${this.id}.`);
  }

  /** Puts a member in, or replaces the one with its id. */
  put(member: StreamsMember): StreamsMember {
    this.members.set(member.memberId, member);
    return member;
  }

  /** A task is active on one member at most, and a process has it in one role at most. */
  isUnreleased(wanted: TaskKey, processId: string): boolean {
    const task = taskOf(wanted);
    return this.memberList().some((holder) => {
      const isNeighbour = holder.profile.processId === processId;
      if (heldSince(holder, taskKey('active', task)) !== undefined) return isNeighbour || task.role === 'active';
      return isNeighbour && heldSince(holder, taskKey('standby', task)) !== undefined;
    });
  }

  resume(shard: Shard): void {
    for (const member of this.members.values()) {
      renewSession(shard, this.id, member.memberId);
      watchRevocation(shard, this.id, member);
    }
  }

  tombstones(): StateRecord[] {
    return recordsBetween(this.id, this, undefined);
  }

  admitCommit(_shard: Shard, committer: Committer): PartitionCheck | undefined {
    const { memberId, groupInstanceId, generation: epoch, transactional, version } = committer;
    if (epoch < 0 && this.isEmpty) return undefined;
    if (transactional && epoch === -1 && memberId === '' && groupInstanceId === null) return undefined;
    const member = this.requireMember(memberId);
    if (!transactional && version < MEMBER_EPOCH_COMMITS_SINCE) throw new GroupError(Errors.UNSUPPORTED_VERSION);
    if (epoch === member.progress.epoch) return undefined;
    const stale = new GroupError(transactional ? Errors.ILLEGAL_GENERATION : Errors.STALE_MEMBER_EPOCH);
    if (epoch > member.progress.epoch) throw stale;
    // An older epoch will do for a task that has been active on the member ever since.
    return (topic, partition) => {
      const reader = readerOf(this.topology, topic.name);
      const since = reader && heldSince(member, taskKey('active', { subtopologyId: reader.subtopologyId, partition }));
      if (since === undefined || epoch < since) throw stale;
    };
  }

  admitOffsetFetch(memberId: string | null, memberEpoch: number): void {
    if (memberId === null && memberEpoch < 0) return;
    const { progress } = this.requireMember(memberId ?? '');
    if (memberEpoch !== progress.epoch) throw new GroupError(Errors.STALE_MEMBER_EPOCH);
  }

  isSubscribedTo(topic: string): boolean {
    return !this.isEmpty && readerOf(this.topology, topic) !== undefined;
  }

  retentionStart(commitTimestamp: number): number {
    return commitTimestamp;
  }
}
