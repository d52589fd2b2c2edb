import type { Data } from '../../../protocol/data.js';
import { Errors } from '../../../protocol/error-codes.js';
import type { Uuid } from '../../../protocol/tables.js';
import type { PartitionKey } from '../consumer/partitions.js';
import type { Group, StateRecord } from '../group.js';
import { GroupError } from '../group-error.js';
import type { Shard } from '../shard.js';
import { recordsBetween } from './records.js';
import { renewSession } from './timeouts.js';

export interface ShareMember {
  readonly memberId: string;
  readonly profile: Data<'ShareGroupMemberMetadataValue'>;
  /** Absent until an assignment has been computed with it. */
  readonly target?: readonly PartitionKey[];
  readonly progress: {
    readonly epoch: number;
    readonly previousEpoch: number;
    readonly assigned: readonly PartitionKey[];
  };
}

/** How far the share coordinator has come with a topic's partitions. Only initialized ones are assigned. */
export interface TopicState {
  readonly topicName: string;
  /** Empty where offsets were set for none of the topic's partitions, which Kafka tells apart from absent. */
  readonly initializing?: readonly number[] | undefined;
  readonly initialized: readonly number[];
  readonly isDeleting: boolean;
}

export function newMember(memberId: string): ShareMember {
  return {
    memberId,
    profile: { rackId: null, clientId: '', clientHost: '', subscribedTopicNames: [] },
    progress: { epoch: 0, previousEpoch: -1, assigned: [] },
  };
}

/**
 * A group of KIP-932. Its members may share a partition, so an assignment takes effect without any handover. As with
 * a consumer group, an operation changes a `copy`, which `publish` writes and puts in the original's place.
 */
export class ShareGroup implements Group {
  readonly type = 'share';
  readonly protocolType = 'share';
  readonly neverExpires = true;
  /** The group epoch. */
  generation = 1;
  metadataHash = 0;
  assignmentEpoch = 1;
  assignmentTimestamp = 0;
  members = new Map<string, ShareMember>();
  topics = new Map<Uuid, TopicState>();
  /** When `topics` was last written or loaded. Unfinished initializations all count their age from then. */
  topicsNotedAt = 0;

  constructor(readonly id: string) {}

  copy(): ShareGroup {
    return Object.assign(new ShareGroup(this.id), this, {
      members: new Map(this.members),
      topics: new Map(this.topics),
    });
  }

  get isEmpty(): boolean {
    return this.members.size === 0;
  }

  get state(): 'Empty' | 'Stable' {
    return this.isEmpty ? 'Empty' : 'Stable';
  }

  memberList(): ShareMember[] {
    return [...this.members.values()];
  }

  subscribedTopicNames(): string[] {
    return [...new Set(this.memberList().flatMap(({ profile }) => profile.subscribedTopicNames))];
  }

  requireMember(memberId: string): ShareMember {
    const member = this.members.get(memberId);
    if (member) return member;
    throw new GroupError(Errors.UNKNOWN_MEMBER_ID, `Member ${memberId} is not a member of group ${this.id}.`);
  }

  /** Puts a member in, or replaces the one with its id. */
  put(member: ShareMember): ShareMember {
    this.members.set(member.memberId, member);
    return member;
  }

  /** Changes what is noted of a topic. One of which nothing is left to note is dropped. */
  noteTopic(topicId: Uuid, topicName: string, change: Partial<TopicState>): void {
    const topic = { topicName, initialized: [], isDeleting: false, ...this.topics.get(topicId), ...change };
    if (topic.initializing || topic.initialized.length > 0 || topic.isDeleting) this.topics.set(topicId, topic);
    else this.topics.delete(topicId);
  }

  resume(shard: Shard): void {
    for (const memberId of this.members.keys()) renewSession(shard, this.id, memberId);
    this.topicsNotedAt = shard.host.clock.now();
  }

  tombstones(): StateRecord[] {
    return recordsBetween(this.id, this, undefined);
  }

  admitCommit(): never {
    throw this.hasNoOffsets();
  }

  admitOffsetDelete(): never {
    throw this.hasNoOffsets();
  }

  isSubscribedTo(topic: string): boolean {
    return this.subscribedTopicNames().includes(topic);
  }

  retentionStart(): undefined {
    return undefined;
  }

  private hasNoOffsets(): GroupError {
    return new GroupError(Errors.GROUP_ID_NOT_FOUND, `Group ${this.id} is not a consumer group.`);
  }
}
