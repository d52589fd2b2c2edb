import { encodeRecordKey, encodeVersioned } from '../../../protocol/data.js';
import type { StateRecord } from '../group.js';
import type { ClassicGroup } from './classic-group.js';
import { type ClassicMember, metadataOf } from './member.js';

const VALUE_VERSION = 3;

/** A classic group is one record, written whenever it becomes stable or empty. */
export function classicGroupRecord(
  group: ClassicGroup,
  assignmentOf = (member: ClassicMember) => member.assignment,
): StateRecord {
  const value = encodeVersioned('GroupMetadataValue', VALUE_VERSION, {
    protocolType: group.protocolType,
    generation: group.generation,
    protocol: group.protocolName,
    leader: group.leaderId,
    currentStateTimestamp: group.stateTimestamp,
    members: group.memberList().map((member) => ({
      memberId: member.memberId,
      groupInstanceId: member.groupInstanceId,
      clientId: member.clientId,
      clientHost: member.clientHost,
      rebalanceTimeout: member.terms.rebalanceTimeoutMs,
      sessionTimeout: member.terms.sessionTimeoutMs,
      subscription: metadataOf(member, group.protocolName),
      assignment: assignmentOf(member),
    })),
  });
  return { ...classicGroupTombstone(group.id), value };
}

export function classicGroupTombstone(groupId: string): StateRecord {
  return { key: encodeRecordKey('GroupMetadataKey', { group: groupId }), value: null };
}
