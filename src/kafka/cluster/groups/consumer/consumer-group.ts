import type { Data } from '../../../protocol/data.js';
import { Errors } from '../../../protocol/error-codes.js';
import { CONSUMER_PROTOCOL_TYPE } from '../consumer-protocol.js';
import type { Committer, Group, MemberIdentity, PartitionCheck, StateRecord } from '../group.js';
import { GroupError } from '../group-error.js';
import type { Shard } from '../shard.js';
import { type ConsumerMember, isClassic, isReconciled } from './member.js';
import { type PartitionKey, partitionKey } from './partitions.js';
import { recordsBetween } from './records.js';
import { renewSession, watchRevocation } from './timeouts.js';

const MEMBER_EPOCH_COMMITS_SINCE = 9;

/**
 * A group of KIP-848: the coordinator computes a target assignment, and each member moves towards it by itself.
 * An operation changes a `copy`, which `publish` then writes and puts in the original's place. So one that is refused
 * halfway, or whose write fails, leaves no trace.
 */
export class ConsumerGroup implements Group {
  readonly type = 'consumer';
  readonly protocolType = CONSUMER_PROTOCOL_TYPE;
  /** The group epoch. It moves whenever a new target assignment is needed. */
  generation = 1;
  /** Of the subscribed topics, as they were in this epoch. */
  metadataHash = 0;
  assignmentEpoch = 1;
  assignmentTimestamp = 0;
  members = new Map<string, ConsumerMember>();
  /** The topics that each regular expression was last found to match. */
  patterns = new Map<string, Data<'ConsumerGroupRegularExpressionValue'>>();
  /** Under an authorizer, when the patterns were last matched, and against what. It is not stored. */
  lastLook: { readonly at: number; readonly sight: string } | undefined;

  constructor(readonly id: string) {}

  copy(): ConsumerGroup {
    return Object.assign(new ConsumerGroup(this.id), this, {
      members: new Map(this.members),
      patterns: new Map(this.patterns),
    });
  }

  get isEmpty(): boolean {
    return this.members.size === 0;
  }

  get state(): 'Empty' | 'Assigning' | 'Reconciling' | 'Stable' {
    if (this.isEmpty) return 'Empty';
    if (this.generation > this.assignmentEpoch) return 'Assigning';
    return this.memberList().every((member) => isReconciled(member, this.assignmentEpoch)) ? 'Stable' : 'Reconciling';
  }

  memberList(): ConsumerMember[] {
    return [...this.members.values()];
  }

  staticMember(instanceId: string | null): ConsumerMember | undefined {
    return instanceId === null ? undefined : this.memberList().find(({ profile }) => profile.instanceId === instanceId);
  }

  requireMember({ memberId, groupInstanceId }: MemberIdentity): ConsumerMember {
    const member = groupInstanceId === null ? this.members.get(memberId) : this.staticMember(groupInstanceId);
    if (member?.memberId === memberId) return member;
    if (member) {
      const detail = `Static member ${memberId} with instance id ${groupInstanceId} was fenced by member ${member.memberId}.`;
      throw new GroupError(Errors.FENCED_INSTANCE_ID, detail);
    }
    const detail =
      groupInstanceId === null
        ? `Member ${memberId} is not a member of group ${this.id}.`
        : `Instance id ${groupInstanceId} is unknown.`;
    throw new GroupError(Errors.UNKNOWN_MEMBER_ID, detail);
  }

  /** Puts a member in, or replaces the one with its id. */
  put(member: ConsumerMember): ConsumerMember {
    this.members.set(member.memberId, member);
    return member;
  }

  /** By name and by regular expression. They need not exist. */
  topicNamesOf({ profile }: ConsumerMember): string[] {
    const matched = this.patterns.get(profile.subscribedTopicRegex ?? '')?.topics ?? [];
    return [...new Set([...profile.subscribedTopicNames, ...matched])];
  }

  isHeldByAnother({ memberId }: ConsumerMember, partition: PartitionKey): boolean {
    return this.memberList().some(
      ({ memberId: holder, progress }) =>
        holder !== memberId && (progress.assigned.has(partition) || progress.revoking.has(partition)),
    );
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
    const member = this.requireMember({ memberId, groupInstanceId: null });
    if (!transactional && !isClassic(member) && version < MEMBER_EPOCH_COMMITS_SINCE) {
      throw new GroupError(Errors.UNSUPPORTED_VERSION);
    }
    const { progress } = member;
    if (epoch === progress.epoch) return undefined;
    const stale = new GroupError(
      transactional || isClassic(member) ? Errors.ILLEGAL_GENERATION : Errors.STALE_MEMBER_EPOCH,
    );
    if (epoch > progress.epoch) throw stale;
    // An older epoch will do for a partition that the member has held ever since.
    return (topic, index) => {
      const partition = partitionKey(topic.id, index);
      const heldSince = progress.assigned.get(partition) ?? progress.revoking.get(partition);
      if (heldSince === undefined || epoch < heldSince) throw stale;
    };
  }

  admitOffsetFetch(memberId: string | null, memberEpoch: number): void {
    if (memberId === null && memberEpoch < 0) return;
    const member = this.requireMember({ memberId: memberId ?? '', groupInstanceId: null });
    if (memberEpoch === member.progress.epoch) return;
    throw new GroupError(isClassic(member) ? Errors.ILLEGAL_GENERATION : Errors.STALE_MEMBER_EPOCH);
  }

  isSubscribedTo(topic: string): boolean {
    return this.memberList().some((member) => this.topicNamesOf(member).includes(topic));
  }

  retentionStart(commitTimestamp: number): number {
    return commitTimestamp;
  }
}
