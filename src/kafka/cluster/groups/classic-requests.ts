import type { RequestBody } from '../../protocol/apis.js';
import { Errors } from '../../protocol/error-codes.js';
import { ClassicGroup } from './classic/classic-group.js';
import { createClassicGroup, join } from './classic/join.js';
import { leave } from './classic/leave.js';
import type { JoinAnswer, SyncAnswer } from './classic/member.js';
import { heartbeat } from './classic/sessions.js';
import { sync } from './classic/sync.js';
import { heartbeatAsClassic, joinAsClassic, leaveAsClassic, syncAsClassic } from './consumer/classic-members.js';
import { ConsumerGroup } from './consumer/consumer-group.js';
import type { MemberIdentity, Origin } from './group.js';
import { GroupError } from './group-error.js';
import type { Shard } from './shard.js';
import { ShareGroup } from './share/share-group.js';
import { StreamsGroup } from './streams/streams-group.js';

// The four requests of the classic protocol, each handed to the kind of group that it names.

export function joinGroup(shard: Shard, request: RequestBody<'JoinGroup'>, origin: Origin, answer: JoinAnswer): void {
  const { groupId, memberId } = request;
  const group = shard.groups.get(groupId);
  if (group instanceof ClassicGroup) join(shard, group, request, origin, answer);
  else if (group instanceof ConsumerGroup && !group.isEmpty) joinAsClassic(shard, group, request, origin, answer);
  else if (group instanceof ShareGroup || (group instanceof StreamsGroup && !group.isEmpty))
    answer({ errorCode: Errors.INCONSISTENT_GROUP_PROTOCOL, memberId: '' });
  else if (memberId === '') join(shard, createClassicGroup(shard, groupId), request, origin, answer);
  else answer({ errorCode: Errors.UNKNOWN_MEMBER_ID, memberId });
}

export function syncGroup(shard: Shard, request: RequestBody<'SyncGroup'>, origin: Origin, answer: SyncAnswer): void {
  const group = shard.groups.get(request.groupId);
  if (group instanceof ClassicGroup) sync(shard, group, request, origin.caller, answer);
  else if (group instanceof ConsumerGroup) syncAsClassic(shard, group, request, origin.caller, answer);
  else throw new GroupError(Errors.UNKNOWN_MEMBER_ID);
}

export function heartbeatGroup(shard: Shard, request: RequestBody<'Heartbeat'>, origin: Origin): number {
  const group = shard.groups.get(request.groupId);
  if (group instanceof ClassicGroup) return heartbeat(shard, group, request, origin.caller);
  if (group instanceof ConsumerGroup) return heartbeatAsClassic(shard, group, request, origin.caller);
  throw new GroupError(Errors.UNKNOWN_MEMBER_ID);
}

/** Returns an error code for each of `leavers`. */
export function leaveGroup(shard: Shard, groupId: string, leavers: readonly MemberIdentity[]): number[] {
  const group = shard.groups.get(groupId);
  if (group instanceof ClassicGroup) return leave(shard, group, leavers);
  if (group instanceof ConsumerGroup) return leaveAsClassic(shard, group, leavers);
  return leavers.map(() => Errors.UNKNOWN_MEMBER_ID);
}
