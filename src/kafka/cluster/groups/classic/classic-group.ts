import { Errors } from '../../../protocol/error-codes.js';
import { CONSUMER_PROTOCOL_TYPE, subscribedTopicsIn } from '../consumer-protocol.js';
import type { Committer, Group, MemberIdentity, StateRecord } from '../group.js';
import { GroupError } from '../group-error.js';
import { mostVoted } from '../java-order.js';
import type { Shard } from '../shard.js';
import { commonTo } from './common-protocols.js';
import { answerJoin, answerSync, type ClassicMember, metadataOf, type Protocol } from './member.js';
import { rebalance } from './rebalance.js';
import { classicGroupTombstone } from './records.js';
import { renewSession } from './sessions.js';

export type ClassicState = 'Empty' | 'PreparingRebalance' | 'CompletingRebalance' | 'Stable';

/** A group whose members join in rounds, and whose leader, a client, makes the assignment. */
export class ClassicGroup implements Group {
  readonly type = 'classic';
  state: ClassicState = 'Empty';
  generation = 0;
  /** Empty until a first member has joined. */
  protocolType = '';
  protocolName: string | null = null;
  leaderId: string | null = null;
  readonly members = new Map<string, ClassicMember>();
  /** Ids that were handed out with MEMBER_ID_REQUIRED and have not come back yet. */
  readonly pendingMembers = new Set<string>();
  /** Members of this generation that have not sent SyncGroup yet. */
  readonly unsyncedMembers = new Set<string>();
  /** Set during the initial delay, which goes on for as long as members keep arriving. */
  gathering: { sawNewMember: boolean } | undefined;
  /** As of the last completed join. `undefined` where the metadata is not a consumer's. */
  private subscribedTopics: ReadonlySet<string> | undefined;

  constructor(
    readonly id: string,
    /** When it entered its state. */
    public stateTimestamp: number,
  ) {}

  get isEmpty(): boolean {
    return this.state === 'Empty';
  }

  get rebalanceTimeoutMs(): number {
    return Math.max(0, ...this.memberList().map(({ terms }) => terms.rebalanceTimeoutMs));
  }

  memberList(): ClassicMember[] {
    return [...this.members.values()];
  }

  staticMember(groupInstanceId: string): ClassicMember | undefined {
    return this.memberList().find((member) => member.groupInstanceId === groupInstanceId);
  }

  /** The member that a request speaks for, in the current generation if it names one. */
  requireMember({ memberId, groupInstanceId }: MemberIdentity, generation = this.generation): ClassicMember {
    const member = groupInstanceId === null ? this.members.get(memberId) : this.staticMember(groupInstanceId);
    if (!member) throw new GroupError(Errors.UNKNOWN_MEMBER_ID);
    if (member.memberId !== memberId) throw new GroupError(Errors.FENCED_INSTANCE_ID);
    if (generation !== this.generation) throw new GroupError(Errors.ILLEGAL_GENERATION);
    return member;
  }

  accepts(protocolType: string, protocols: readonly Protocol[]): boolean {
    if (this.isEmpty) return protocolType !== '' && protocols.length > 0;
    const isCommon = this.commonProtocols();
    return protocolType === this.protocolType && protocols.some(({ name }) => isCommon(name));
  }

  /** Each member votes for its favourite among the protocols that all of them have. */
  electProtocol(): string | null {
    const isCommon = this.commonProtocols();
    const votes = this.memberList().flatMap(
      ({ terms }) => terms.protocols.find(({ name }) => isCommon(name))?.name ?? [],
    );
    return mostVoted(votes) ?? null;
  }

  /** Settles the protocol of a generation, and with it what the group subscribes to. False if a subscription is corrupt. */
  useProtocol(protocolName: string | null): boolean {
    this.protocolName = protocolName;
    this.subscribedTopics = undefined;
    if (this.protocolType !== CONSUMER_PROTOCOL_TYPE) return true;
    const subscriptions = this.memberList().map((member) => subscribedTopicsIn(metadataOf(member, protocolName)));
    if (subscriptions.every((topics) => Array.isArray(topics))) this.subscribedTopics = new Set(subscriptions.flat());
    return !subscriptions.includes('corrupt');
  }

  resume(shard: Shard): void {
    for (const member of this.members.values()) renewSession(shard, this, member);
    if (this.members.size > shard.host.config.get('group.max.size')) this.rebalance(shard, 'it exceeds group.max.size');
  }

  /** For the timers that a rebalance sets, and that start another when they run out. */
  rebalance(shard: Shard, reason: string): void {
    rebalance(shard, this, reason);
  }

  dismissWaiting(errorCode: number): void {
    for (const member of this.members.values()) {
      answerJoin(member, { errorCode, memberId: member.memberId });
      answerSync(member, { errorCode });
    }
  }

  tombstones(): StateRecord[] {
    return [classicGroupTombstone(this.id)];
  }

  admitCommit(shard: Shard, committer: Committer): undefined {
    const { generation, memberId, groupInstanceId, transactional } = committer;
    if (generation < 0 && this.isEmpty) return;
    // Before version 3, TxnOffsetCommit cannot name a member, so a transaction need not.
    if (transactional && generation < 0 && memberId === '' && groupInstanceId === null) return;
    const member = this.requireMember(committer, generation);
    if (transactional) return;
    if (this.state === 'CompletingRebalance') throw new GroupError(Errors.REBALANCE_IN_PROGRESS);
    shard.deadlines.heardFrom(this.id, memberId, committer.caller);
    renewSession(shard, this, member);
  }

  admitOffsetDelete(): void {
    if (!this.isEmpty && this.protocolType !== CONSUMER_PROTOCOL_TYPE) throw new GroupError(Errors.NON_EMPTY_GROUP);
  }

  isSubscribedTo(topic: string): boolean {
    return this.subscribedTopics?.has(topic) ?? this.protocolType === CONSUMER_PROTOCOL_TYPE;
  }

  retentionStart(commitTimestamp: number): number | undefined {
    if (this.protocolType === '') return commitTimestamp;
    if (this.isEmpty) return this.stateTimestamp;
    return this.state === 'Stable' && this.subscribedTopics ? commitTimestamp : undefined;
  }

  private commonProtocols(): (name: string) => boolean {
    return commonTo(this.memberList().map(({ terms }) => terms.protocols));
  }
}
