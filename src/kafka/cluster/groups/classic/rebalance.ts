import type { ResponseDraft } from '../../../protocol/apis.js';
import { Errors } from '../../../protocol/error-codes.js';
import { attempt, GroupError } from '../group-error.js';
import { inHashMapOrder } from '../java-order.js';
import type { Shard } from '../shard.js';
import type { ClassicGroup, ClassicState } from './classic-group.js';
import { answerJoin, type ClassicMember, metadataOf } from './member.js';
import { awaitSyncs, failSyncs, stopAwaitingSyncs } from './pending-syncs.js';
import { classicGroupRecord } from './records.js';
import { removeMember, renewSession, setSession } from './sessions.js';

const JOIN_DEADLINE = 'join';

export function enterState(shard: Shard, group: ClassicGroup, state: ClassicState, reason?: string): void {
  group.state = state;
  group.stateTimestamp = shard.host.clock.now();
  shard.announce(group, reason);
}

/** Follows any change of membership: starts a round of joins, or sees whether the present one is complete. */
export function rebalance(shard: Shard, group: ClassicGroup, reason: string): void {
  if (group.state !== 'PreparingRebalance') {
    const isFirst = group.isEmpty;
    if (group.state === 'CompletingRebalance') failSyncs(shard, group, Errors.REBALANCE_IN_PROGRESS);
    stopAwaitingSyncs(shard, group);
    enterState(shard, group, 'PreparingRebalance', reason);
    if (isFirst) {
      const delayMs = shard.host.config.get('group.initial.rebalance.delay.ms');
      gather(shard, group, delayMs, group.rebalanceTimeoutMs - delayMs);
      return;
    }
    awaitJoins(shard, group);
  }
  completeJoinIfAllAreIn(shard, group);
}

export function completeJoinIfAllAreIn(shard: Shard, group: ClassicGroup): void {
  if (group.state === 'PreparingRebalance' && !group.gathering && awaitedIds(group).length === 0)
    completeJoin(shard, group);
}

/** Keeps a member id for the JoinGroup that is to follow. A rebalance waits for it. */
export function reserveMemberId(shard: Shard, group: ClassicGroup, memberId: string, timeoutMs: number): void {
  group.pendingMembers.add(memberId);
  setSession(shard, group, memberId, timeoutMs, () => {
    removeMember(shard, group, memberId);
    completeJoinIfAllAreIn(shard, group);
  });
}

/** What a member is told of the current generation. Only the leader learns who else is in it. */
export function joinResult(group: ClassicGroup, { memberId }: ClassicMember): ResponseDraft<'JoinGroup'> {
  const { generation: generationId, protocolType, protocolName, leaderId } = group;
  const listed = memberId === leaderId ? inHashMapOrder(group.memberList(), (member) => member.memberId) : [];
  const members = listed.map((member) => ({
    memberId: member.memberId,
    groupInstanceId: member.groupInstanceId,
    metadata: metadataOf(member, protocolName),
  }));
  return { memberId, generationId, protocolType, protocolName, leader: leaderId ?? '', members };
}

/** The initial delay, which is repeated while members arrive, within the rebalance timeout. */
function gather(shard: Shard, group: ClassicGroup, delayMs: number, remainingMs: number): void {
  if (delayMs === 0) {
    // Only this timer can complete a first round, so after a failure nobody's arrival does.
    if (attempt(() => completeJoin(shard, group)) instanceof GroupError) group.gathering = { sawNewMember: false };
    return;
  }
  const gathering = { sawNewMember: false };
  group.gathering = gathering;
  shard.deadlines.set(
    group.id,
    JOIN_DEADLINE,
    { kind: 'timeout', delayMs, awaited: () => group.members.keys() },
    () => {
      const extensionMs = gathering.sawNewMember ? Math.max(0, Math.min(delayMs, remainingMs)) : 0;
      gather(shard, group, extensionMs, remainingMs - delayMs);
    },
  );
}

function awaitJoins(shard: Shard, group: ClassicGroup): void {
  const deadline = { kind: 'rebalance', delayMs: group.rebalanceTimeoutMs, awaited: () => awaitedIds(group) } as const;
  shard.deadlines.set(group.id, JOIN_DEADLINE, deadline, () => completeJoin(shard, group));
}

function awaitedIds(group: ClassicGroup): string[] {
  const absent = group.memberList().filter(({ joining }) => !joining);
  return [...absent.map(({ memberId }) => memberId), ...group.pendingMembers];
}

function completeJoin(shard: Shard, group: ClassicGroup): void {
  shard.deadlines.cancel(group.id, JOIN_DEADLINE);
  group.gathering = undefined;
  // A static member that is late stays in the group until its session ends, but cannot lead it.
  const late = group.memberList().filter(({ joining, groupInstanceId }) => !joining && groupInstanceId === null);
  for (const { memberId } of late) removeMember(shard, group, memberId);
  const joined = group.memberList().filter(({ joining }) => joining);
  const leader = joined.find(({ memberId }) => memberId === group.leaderId) ?? joined[0];
  if (!leader && group.members.size > 0) {
    awaitJoins(shard, group);
    return;
  }

  group.leaderId = leader?.memberId ?? null;
  group.generation++;
  if (!group.useProtocol(group.electProtocol())) {
    // Kafka fails here halfway, and leaves the members waiting.
    shard.announce(group, 'a member of protocol type "consumer" sent metadata that is no subscription');
    throw new GroupError(Errors.UNKNOWN_SERVER_ERROR);
  }
  const reason =
    late.length > 0 ? `${late.map(({ memberId }) => memberId).join(', ')} did not rejoin in time` : undefined;
  enterState(shard, group, leader ? 'CompletingRebalance' : 'Empty', reason);
  if (!leader) {
    // If this write fails, the next coordinator finds the old members and lets their sessions expire.
    attempt(() => shard.append([classicGroupRecord(group)]));
    return;
  }
  awaitSyncs(shard, group);
  for (const member of group.members.values()) {
    member.isNew = false;
    renewSession(shard, group, member);
    answerJoin(member, joinResult(group, member));
  }
}
