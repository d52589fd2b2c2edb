import type { RequestBody } from '../../../protocol/apis.js';
import { Errors } from '../../../protocol/error-codes.js';
import type { Caller } from '../../environment.js';
import { commonTo } from '../classic/common-protocols.js';
import { MEMBER_ID_REQUIRED_SINCE } from '../classic/join.js';
import { type JoinAnswer, NO_BYTES, type SyncAnswer, termsOf } from '../classic/member.js';
import { CONSUMER_PROTOCOL_TYPE, readSubscription } from '../consumer-protocol.js';
import { isDemanded, waive } from '../duties.js';
import type { MemberIdentity, Origin } from '../group.js';
import { errorCodeOf, GroupError } from '../group-error.js';
import type { Shard } from '../shard.js';
import type { ConsumerGroup } from './consumer-group.js';
import { enrol, requireRoom, resolvePatterns } from './enrol.js';
import { removeMembers } from './leave.js';
import { type ConsumerMember, isClassic, type Profile, topicNameSet } from './member.js';
import { classicAssignment, downgrade, mayDowngrade, migrationPolicy } from './migration.js';
import { keysOfNamed } from './partitions.js';
import { publish } from './publish.js';
import { reconcile } from './reconcile.js';
import { updateProfile } from './subscriptions.js';
import { updateTarget } from './target.js';
import { demand, renewSession } from './timeouts.js';

// Members that speak the classic protocol in a consumer group. None of them leads: the coordinator has each one join
// and sync by itself whenever its assignment is to change, and its generation is its member epoch.

type JoinRequest = RequestBody<'JoinGroup'>;
type ClassicTerms = NonNullable<Profile['classicMemberMetadata']>;

export function joinAsClassic(
  shard: Shard,
  group: ConsumerGroup,
  request: JoinRequest,
  origin: Origin,
  answer: JoinAnswer,
): void {
  const { host } = shard;
  const { caller } = origin;
  const { groupInstanceId, sessionTimeoutMs, rebalanceTimeoutMs } = request;
  if (migrationPolicy(host) === 'disabled') throw new GroupError(Errors.INCONSISTENT_GROUP_PROTOCOL);
  const memberId = request.memberId || host.random.kafkaUuid();
  requireRoom(host, group, memberId);
  if (!accepts(group, request)) throw new GroupError(Errors.INCONSISTENT_GROUP_PROTOCOL);
  if (request.memberId === '' && groupInstanceId === null && origin.version >= MEMBER_ID_REQUIRED_SINCE) {
    answer({ errorCode: Errors.MEMBER_ID_REQUIRED, memberId });
    return;
  }

  const draft = group.copy();
  const isKnownStatic = request.memberId !== '' && groupInstanceId !== null;
  const member = isKnownStatic ? draft.requireMember(request) : enrol(draft, { memberId, groupInstanceId });
  const subscription = readSubscription(request.protocols[0]?.metadata ?? NO_BYTES);
  if (!subscription) throw new GroupError(Errors.UNKNOWN_SERVER_ERROR);
  const hasNewSubscription = updateProfile(host, draft, member, {
    ...member.profile,
    instanceId: groupInstanceId ?? member.profile.instanceId,
    rackId: subscription.rackId || member.profile.rackId,
    clientId: caller.clientId,
    clientHost: caller.clientHost,
    subscribedTopicNames: topicNameSet(subscription.topics),
    subscribedTopicRegex: '',
    rebalanceTimeoutMs,
    classicMemberMetadata: { sessionTimeoutMs, supportedProtocols: [...termsOf(request).protocols] },
  });
  const report = { owned: keysOfNamed(host, subscription.ownedPartitions), hasNewSubscription };

  let joined: ConsumerMember;
  shard.deadlines.heardFrom(group.id, memberId, caller);
  const replaced = group.staticMember(groupInstanceId);
  if (replaced && !isClassic(replaced) && mayDowngrade(shard, draft)) {
    const isStale = draft.assignmentEpoch < draft.generation;
    joined = isStale ? member : reconcile(host, draft, memberId, report);
    draft.generation = group.generation;
    downgrade(shard, draft, isStale ? 'its assignment is out of date' : undefined);
  } else {
    updateTarget(host, draft);
    joined = reconcile(host, draft, memberId, report);
    publish(shard, draft, `${memberId} joined`);
    waive(shard, group.id, memberId, 'rejoin');
    demand(shard, group.id, memberId, 'sync', rebalanceTimeoutMs);
    renewSession(shard, group.id, memberId, sessionTimeoutMs);
    resolvePatterns(shard, draft, caller);
  }
  const protocol = { protocolType: CONSUMER_PROTOCOL_TYPE, protocolName: request.protocols[0]?.name };
  shard.whenReplicated((errorCode) =>
    answer(errorCode === Errors.NONE ? { memberId, generationId: joined.progress.epoch, ...protocol } : { errorCode }),
  );
}

export function syncAsClassic(
  shard: Shard,
  group: ConsumerGroup,
  request: RequestBody<'SyncGroup'>,
  caller: Caller,
  answer: SyncAnswer,
): void {
  const { protocolType, protocolName } = request;
  const { member, terms } = requireClassicMember(group, request);
  const [protocol] = terms.supportedProtocols;
  if (
    (protocolType ?? group.protocolType) !== group.protocolType ||
    (protocolName ?? protocol?.name) !== protocol?.name
  ) {
    throw new GroupError(Errors.INCONSISTENT_GROUP_PROTOCOL);
  }
  const { memberId, progress } = member;
  if (progress.epoch < group.assignmentEpoch && progress.state !== 'revoking') {
    throw new GroupError(askToRejoin(shard, group, member));
  }
  shard.deadlines.heardFrom(group.id, memberId, caller);
  waive(shard, group.id, memberId, 'sync');
  renewSession(shard, group.id, memberId, terms.sessionTimeoutMs);
  const assignment = classicAssignment(shard.host, progress.assigned.keys(), protocol?.metadata ?? NO_BYTES);
  shard.whenReplicated((errorCode) =>
    answer(errorCode === Errors.NONE ? { protocolType, protocolName, assignment } : { errorCode }),
  );
}

/** Returns the error code to answer with. */
export function heartbeatAsClassic(
  shard: Shard,
  group: ConsumerGroup,
  request: RequestBody<'Heartbeat'>,
  caller: Caller,
): number {
  const { member, terms } = requireClassicMember(group, request);
  const { memberId, progress, target = [] } = member;
  shard.deadlines.heardFrom(group.id, memberId, caller);
  renewSession(shard, group.id, memberId, terms.sessionTimeoutMs);
  const canTakeTheRest =
    progress.state === 'awaiting-release' && ![...target].some((partition) => group.isHeldByAnother(member, partition));
  const mustRejoin = progress.epoch < group.assignmentEpoch || progress.state === 'revoking' || canTakeTheRest;
  return mustRejoin ? askToRejoin(shard, group, member) : Errors.NONE;
}

/** LeaveGroup removes members of either protocol. Returns an error code for each of `leavers`. */
export function leaveAsClassic(shard: Shard, group: ConsumerGroup, leavers: readonly MemberIdentity[]): number[] {
  const gone: string[] = [];
  const errorCodes = leavers.map(({ memberId, groupInstanceId }) => {
    const identity = { memberId: memberId || (group.staticMember(groupInstanceId)?.memberId ?? ''), groupInstanceId };
    return errorCodeOf(() => gone.push(group.requireMember(identity).memberId));
  });
  if (gone.length > 0) removeMembers(shard, group, gone, `${gone.join(', ')} left`);
  return errorCodes;
}

/** The classic members must keep a protocol in common, for when they are left alone. */
function accepts(group: ConsumerGroup, { protocolType, protocols }: JoinRequest): boolean {
  const offers = group.memberList().flatMap(({ profile }) => profile.classicMemberMetadata ?? []);
  const isCommon = commonTo(offers.map(({ supportedProtocols }) => supportedProtocols));
  return protocolType === group.protocolType && protocols.some(({ name }) => isCommon(name));
}

function requireClassicMember(
  group: ConsumerGroup,
  request: MemberIdentity & { generationId: number },
): { member: ConsumerMember; terms: ClassicTerms } {
  const member = group.requireMember(request);
  const terms = member.profile.classicMemberMetadata;
  if (!terms) throw new GroupError(Errors.UNKNOWN_MEMBER_ID);
  if (request.generationId !== member.progress.epoch) throw new GroupError(Errors.ILLEGAL_GENERATION);
  return { member, terms };
}

function askToRejoin(shard: Shard, { id }: ConsumerGroup, { memberId, profile }: ConsumerMember): number {
  if (!isDemanded(shard, id, memberId, 'rejoin')) demand(shard, id, memberId, 'rejoin', profile.rebalanceTimeoutMs);
  return Errors.REBALANCE_IN_PROGRESS;
}
