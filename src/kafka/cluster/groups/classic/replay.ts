import { decodeRecordKey, decodeVersioned } from '../../../protocol/data.js';
import type { Group, StateRecord } from '../group.js';
import { ClassicGroup } from './classic-group.js';

/** Applies the record, if it is a classic group's. */
export function replayClassicRecord(groups: Map<string, Group>, { key, value }: StateRecord): void {
  const groupId = decodeRecordKey(['GroupMetadataKey'], key)?.data.group;
  if (groupId === undefined) return;
  if (value) groups.set(groupId, readGroup(groupId, value));
  else groups.delete(groupId);
}

function readGroup(groupId: string, value: Buffer): ClassicGroup {
  const { data } = decodeVersioned('GroupMetadataValue', value);
  const group = new ClassicGroup(groupId, data.currentStateTimestamp);
  group.state = data.members.length === 0 ? 'Empty' : 'Stable';
  group.generation = data.generation;
  group.protocolType = data.protocolType;
  group.leaderId = data.leader;
  for (const { subscription, sessionTimeout, rebalanceTimeout, ...member } of data.members) {
    // Only the protocol in use is stored, so the member's other ones are forgotten until it joins again.
    const protocols = [{ name: data.protocol ?? '', metadata: subscription }];
    const terms = { protocols, sessionTimeoutMs: sessionTimeout, rebalanceTimeoutMs: rebalanceTimeout };
    group.members.set(member.memberId, { ...member, terms, isNew: false });
  }
  group.useProtocol(data.protocol);
  return group;
}
