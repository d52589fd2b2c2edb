import type { Happening } from '../../../base/events/events.js';
import type { Link, Watcher } from '../../../history/traffic.js';
import type { Request, Response } from '../../../kafka/protocol/apis.js';
import { Errors } from '../../../kafka/protocol/error-codes.js';
import { assignmentIn, subscriptionIn } from '../groups/consumer-protocol.js';
import { inputsOf, partitionsOfTasks } from '../groups/streams-tasks.js';

export interface WatchedMember {
  /** The connection on which it last spoke to its coordinator. */
  link: Link;
  /** How many fetches there had been when it got its assignment. Infinity while it waits for one. */
  assignedAfterFetch: number;
  /** Partitions by topic name, or by topic id under KIP-848. */
  assignment: Record<string, number[]>;
  subscription: readonly string[];
  /** Unknown under KIP-848, where the broker sets it. */
  sessionTimeoutMs: number | undefined;
}

export interface WatchedGroup {
  readonly members: Map<string, WatchedMember>;
  /** Every topic that a member has subscribed to. */
  readonly topics: Set<string>;
  leader: string | undefined;
  /** A streams group's, as its last member to join brought it. */
  topology?: Request<'StreamsGroupHeartbeat'>['body']['topology'];
}

/** Knows of groups what no admin API tells: who leads, whose client is gone, and who has heard its assignment. */
export class MemberWatcher implements Watcher {
  readonly groups = new Map<string, WatchedGroup>();
  /** By group, also after it is deleted: whether any member has asked to join it with a topic, or may have. */
  private readonly hasTopics = new Map<string, boolean>();

  constructor(private readonly fetchCount: () => number) {}

  member(groupId: string, memberId: string): WatchedMember | undefined {
    return this.groups.get(groupId)?.members.get(memberId);
  }

  /** Whether its consumers have subscribed to nothing, as that of a NestJS client which only emits has. */
  readsNothing(groupId: string): boolean {
    return this.hasTopics.get(groupId) === false;
  }

  requested(link: Link, request: Request): void {
    if (request.api === 'JoinGroup') {
      const { groupId } = request.body;
      this.hasTopics.set(groupId, this.hasTopics.get(groupId) || subscriptionOf(request)?.length !== 0);
      if (request.body.memberId) this.joining(link, request, request.body.memberId);
    } else if (request.api === 'ConsumerGroupHeartbeat' || request.api === 'ShareGroupHeartbeat') {
      // Such a member may give a pattern, and name no topic.
      this.hasTopics.set(request.body.groupId, true);
      if (request.body.memberId) this.heartbeating(link, request, request.body.memberId);
    } else if (request.api === 'StreamsGroupHeartbeat') {
      this.touch(link, request.body.groupId, request.body.memberId);
    } else if (request.api === 'Heartbeat' || request.api === 'SyncGroup') {
      const member = this.member(request.body.groupId, request.body.memberId);
      if (member) member.link = link;
    }
  }

  /** A member exists from here on, even if its client never learns its id. */
  applied(link: Link, request: Request, response: Response | undefined): void {
    if (request.api === 'JoinGroup' && response?.api === 'JoinGroup') {
      const { memberId, leader, errorCode } = response.body;
      if (memberId && memberId !== request.body.memberId) this.joining(link, request, memberId);
      if (errorCode === Errors.NONE) this.group(request.body.groupId).leader = leader;
    } else if (request.api === 'StreamsGroupHeartbeat' && response?.api === 'StreamsGroupHeartbeat') {
      const { groupId, memberId, topology } = request.body;
      if (!topology || response.body.errorCode !== Errors.NONE) return;
      this.group(groupId).topology = topology;
      this.subscribed(groupId, this.touch(link, groupId, memberId), topology.subtopologies.flatMap(inputsOf));
    } else if (request.api === 'ConsumerGroupHeartbeat' && response?.api === 'ConsumerGroupHeartbeat') {
      const { memberId } = response.body;
      if (memberId && memberId !== request.body.memberId) this.heartbeating(link, request, memberId);
    }
  }

  responded(_link: Link, request: Request, response: Response): void {
    if (request.api === 'SyncGroup' && response.api === 'SyncGroup' && response.body.errorCode === Errors.NONE) {
      this.assigned(request.body.groupId, request.body.memberId, assignmentIn(response.body.assignment));
    } else if (request.api === 'StreamsGroupHeartbeat' && response.api === 'StreamsGroupHeartbeat') {
      const { groupId, memberId } = request.body;
      const { activeTasks } = response.body;
      const subtopologies = this.group(groupId).topology?.subtopologies ?? [];
      if (activeTasks) this.assigned(groupId, memberId, partitionsOfTasks(subtopologies, activeTasks));
    } else if (request.api === 'ConsumerGroupHeartbeat' && response.api === 'ConsumerGroupHeartbeat') {
      const { memberId, assignment } = response.body;
      if (!assignment) return;
      const byTopicId = assignment.topicPartitions.map(({ topicId, partitions }) => [topicId, partitions]);
      this.assigned(request.body.groupId, memberId ?? request.body.memberId, Object.fromEntries(byTopicId));
    }
  }

  prune(happening: Happening): void {
    if (happening.type !== 'group') return;
    const { members } = this.group(happening.group);
    for (const [id, { link }] of members) if (!link.isOpen && !happening.members.includes(id)) members.delete(id);
    if (happening.state === 'Dead' && members.size === 0) this.groups.delete(happening.group);
  }

  private joining(link: Link, request: Request<'JoinGroup'>, memberId: string): void {
    const { body } = request;
    const member = this.touch(link, body.groupId, memberId);
    member.assignedAfterFetch = Infinity;
    member.sessionTimeoutMs = body.sessionTimeoutMs;
    const topics = subscriptionOf(request);
    if (topics) this.subscribed(body.groupId, member, topics);
  }

  private heartbeating(
    link: Link,
    { body }: Request<'ConsumerGroupHeartbeat' | 'ShareGroupHeartbeat'>,
    memberId: string,
  ): void {
    const member = this.touch(link, body.groupId, memberId);
    if (body.subscribedTopicNames) this.subscribed(body.groupId, member, body.subscribedTopicNames);
  }

  private subscribed(groupId: string, member: WatchedMember, topics: readonly string[]): void {
    member.subscription = topics;
    for (const topic of topics) this.group(groupId).topics.add(topic);
  }

  private assigned(groupId: string, memberId: string, assignment: Record<string, number[]>): void {
    const member = this.member(groupId, memberId);
    if (member) Object.assign(member, { assignment, assignedAfterFetch: this.fetchCount() });
  }

  private touch(link: Link, groupId: string, memberId: string): WatchedMember {
    const { members } = this.group(groupId);
    const member = members.get(memberId) ?? {
      link,
      assignedAfterFetch: Infinity,
      assignment: {},
      subscription: [],
      sessionTimeoutMs: undefined,
    };
    member.link = link;
    members.set(memberId, member);
    return member;
  }

  private group(id: string): WatchedGroup {
    const group = this.groups.get(id) ?? { members: new Map(), topics: new Set(), leader: undefined };
    this.groups.set(id, group);
    return group;
  }
}

function subscriptionOf({ body }: Request<'JoinGroup'>): readonly string[] | undefined {
  const metadata = body.protocolType === 'consumer' ? body.protocols[0]?.metadata : undefined;
  return metadata && subscriptionIn(metadata);
}
