import { Errors } from '../../../protocol/error-codes.js';
import type { CoordinatorHost } from '../../coordinator-host.js';
import { ClassicGroup } from '../classic/classic-group.js';
import { type ClassicMember, metadataOf, NO_BYTES } from '../classic/member.js';
import { rebalance } from '../classic/rebalance.js';
import { classicGroupRecord } from '../classic/records.js';
import {
  CONSUMER_PROTOCOL_TYPE,
  readAssignment,
  readSubscription,
  subscribedTopicsIn,
  writeAssignment,
} from '../consumer-protocol.js';
import { GroupError } from '../group-error.js';
import type { Shard } from '../shard.js';
import { ConsumerGroup } from './consumer-group.js';
import { type ConsumerMember, holdings, isClassic, newMember, topicNameSet } from './member.js';
import { byNamedTopic, keysOfNamed, type PartitionKey } from './partitions.js';
import { advanceEpoch } from './subscriptions.js';

export function migrationPolicy(host: CoordinatorHost): string {
  return host.config.get('group.consumer.migration.policy').toLowerCase();
}

/** A classic group that has members, as a consumer group in which they keep their partitions. */
export function upgraded({ host }: Shard, classic: ClassicGroup): ConsumerGroup {
  const { id, generation } = classic;
  if (!allows(host, 'upgrade')) throw cannotUpgrade(id, 'online upgrade is disabled');
  if (classic.protocolType !== CONSUMER_PROTOCOL_TYPE) throw cannotUpgrade(id, 'its members are not consumers');
  if (classic.members.size > host.config.get('group.consumer.max.size'))
    throw cannotUpgrade(id, 'it has too many members');
  // Kafka sends the waiting members back before it knows whether it can read their subscriptions.
  classic.dismissWaiting(Errors.REBALANCE_IN_PROGRESS);
  if (classic.protocolName === null) throw new GroupError(Errors.UNKNOWN_SERVER_ERROR);
  const group = new ConsumerGroup(id);
  for (const member of classic.members.values()) group.put(upgradedMember(host, classic, member));
  advanceEpoch(host, group, false);
  group.generation = generation;
  group.assignmentEpoch = generation;
  return group;
}

function upgradedMember(host: CoordinatorHost, group: ClassicGroup, member: ClassicMember): ConsumerMember {
  const { memberId, groupInstanceId, clientId, clientHost, terms } = member;
  const metadata = metadataOf(member, group.protocolName);
  if (subscribedTopicsIn(metadata) === 'corrupt') throw new GroupError(Errors.UNKNOWN_SERVER_ERROR);
  const subscription = readSubscription(metadata);
  const assignment =
    member.assignment.length === 0 ? { assignedPartitions: [], userData: null } : readAssignment(member.assignment);
  if (!subscription || !assignment) throw cannotUpgrade(group.id, 'a subscription or an assignment is malformed');
  if (assignment.userData?.length) throw cannotUpgrade(group.id, 'the user data of a custom assignor would be lost');
  const partitions = keysOfNamed(host, assignment.assignedPartitions);
  const { profile, progress } = newMember(memberId);
  const epoch = group.generation;
  return {
    memberId,
    profile: {
      ...profile,
      instanceId: groupInstanceId,
      rackId: subscription.rackId || null,
      clientId,
      clientHost,
      subscribedTopicNames: topicNameSet(subscription.topics),
      rebalanceTimeoutMs: terms.rebalanceTimeoutMs,
      classicMemberMetadata: { sessionTimeoutMs: terms.sessionTimeoutMs, supportedProtocols: [...terms.protocols] },
    },
    progress: { ...progress, epoch, previousEpoch: epoch, assigned: holdings(partitions, epoch) },
    target: new Set(partitions),
  };
}

/** Whether the members that are left all speak the classic protocol, and may have a classic group again. */
export function mayDowngrade({ host }: Shard, draft: ConsumerGroup): boolean {
  const fits = !draft.isEmpty && draft.members.size <= host.config.get('group.max.size');
  return fits && allows(host, 'downgrade') && draft.memberList().every(isClassic);
}

/** Replaces the consumer group by a classic one with the draft's members. With a reason, that rebalances at once. */
export function downgrade(shard: Shard, draft: ConsumerGroup, rebalanceReason: string | undefined): void {
  const { host } = shard;
  const group = new ClassicGroup(draft.id, host.clock.now());
  group.state = 'Stable';
  group.generation = draft.generation;
  group.protocolType = CONSUMER_PROTOCOL_TYPE;
  for (const member of draft.members.values()) group.members.set(member.memberId, downgradedMember(member));
  group.leaderId = group.memberList()[0]?.memberId ?? null;
  group.useProtocol(group.electProtocol());
  for (const member of group.members.values()) {
    const target = draft.members.get(member.memberId)?.target ?? [];
    member.assignment = classicAssignment(host, target, metadataOf(member, group.protocolName));
  }

  shard.append([...(shard.groups.get(draft.id)?.tombstones() ?? []), classicGroupRecord(group)]);
  shard.install(group);
  shard.announce(group, 'only members of the classic protocol are left');
  group.resume(shard);
  if (rebalanceReason) rebalance(shard, group, rebalanceReason);
}

/** Partitions, as a classic member with this subscription reads them. */
export function classicAssignment(
  host: CoordinatorHost,
  partitions: Iterable<PartitionKey>,
  subscription: Buffer,
): Buffer {
  const topics = byNamedTopic(host, partitions).map(({ topicName, partitions }) => ({ topic: topicName, partitions }));
  return writeAssignment(topics, subscription);
}

function downgradedMember({ memberId, profile }: ConsumerMember): ClassicMember {
  const { instanceId, clientId, clientHost, rebalanceTimeoutMs, classicMemberMetadata } = profile;
  const { sessionTimeoutMs = 0, supportedProtocols: protocols = [] } = classicMemberMetadata ?? {};
  const terms = { protocols, sessionTimeoutMs, rebalanceTimeoutMs };
  return { memberId, groupInstanceId: instanceId, clientId, clientHost, terms, assignment: NO_BYTES, isNew: false };
}

function allows(host: CoordinatorHost, direction: 'upgrade' | 'downgrade'): boolean {
  return [direction, 'bidirectional'].includes(migrationPolicy(host));
}

function cannotUpgrade(groupId: string, why: string): GroupError {
  return new GroupError(
    Errors.GROUP_ID_NOT_FOUND,
    `Cannot upgrade classic group ${groupId} to consumer group because ${why}.`,
  );
}
