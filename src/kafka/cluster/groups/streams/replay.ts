import { type Data, decodeRecordKey, decodeVersioned, type RecordKey } from '../../../protocol/data.js';
import { MEMBER_STATES } from '../consumer/member.js';
import type { Group, StateRecord } from '../group.js';
import { type Holdings, newMember, type Progress } from './member.js';
import { FIRST_STATE_NUMBER, STANDBY_COUNT_KEY } from './records.js';
import { StreamsGroup } from './streams-group.js';
import { keysIn, keysOf } from './tasks.js';

const KEY_NAMES = [
  'StreamsGroupMetadataKey',
  'StreamsGroupTopologyKey',
  'StreamsGroupMemberMetadataKey',
  'StreamsGroupTargetAssignmentMetadataKey',
  'StreamsGroupTargetAssignmentMemberKey',
  'StreamsGroupCurrentMemberAssignmentKey',
] as const;

type Key = RecordKey<(typeof KEY_NAMES)[number]>;
type StoredProgress = Data<'StreamsGroupCurrentMemberAssignmentValue'>;
type StoredTasks = StoredProgress['activeTasks'];

/** Applies the record, if it is a streams group's. After compaction, any of them may be the group's first. */
export function replayStreamsRecord(groups: Map<string, Group>, record: StateRecord): void {
  const key = decodeRecordKey(KEY_NAMES, record.key);
  if (!key) return;
  const { groupId } = key.data;
  const known = groups.get(groupId);
  if (record.value) {
    const group = known instanceof StreamsGroup ? known : new StreamsGroup(groupId);
    groups.set(groupId, group);
    apply(group, key, record.value);
  } else if (known instanceof StreamsGroup) {
    // The other tombstones always come with one of these.
    if (key.name === 'StreamsGroupMetadataKey') groups.delete(groupId);
    if (key.name === 'StreamsGroupMemberMetadataKey') known.members.delete(key.data.memberId);
  }
}

function apply(group: StreamsGroup, key: Key, value: Buffer): void {
  const member = (memberId: string) => group.members.get(memberId) ?? newMember(memberId);
  switch (key.name) {
    case 'StreamsGroupMetadataKey': {
      const { data } = decodeVersioned('StreamsGroupMetadataValue', value);
      group.generation = data.epoch;
      group.metadataHash = data.metadataHash;
      group.validatedTopologyEpoch = data.validatedTopologyEpoch;
      group.standbyCount = Number(data.lastAssignmentConfigs?.find(({ key }) => key === STANDBY_COUNT_KEY)?.value ?? 0);
      break;
    }
    case 'StreamsGroupTopologyKey':
      group.topology = decodeVersioned('StreamsGroupTopologyValue', value).data;
      break;
    case 'StreamsGroupTargetAssignmentMetadataKey': {
      const { data } = decodeVersioned('StreamsGroupTargetAssignmentMetadataValue', value);
      group.assignmentEpoch = data.assignmentEpoch;
      group.assignmentTimestamp = data.assignmentTimestamp;
      break;
    }
    case 'StreamsGroupMemberMetadataKey': {
      const { data } = decodeVersioned('StreamsGroupMemberMetadataValue', value);
      group.put({ ...member(key.data.memberId), profile: data });
      break;
    }
    case 'StreamsGroupTargetAssignmentMemberKey': {
      const { data } = decodeVersioned('StreamsGroupTargetAssignmentMemberValue', value);
      group.put({ ...member(key.data.memberId), target: new Set(keysOf(data)) });
      break;
    }
    case 'StreamsGroupCurrentMemberAssignmentKey': {
      const { data } = decodeVersioned('StreamsGroupCurrentMemberAssignmentValue', value);
      group.put({ ...member(key.data.memberId), progress: readProgress(data) });
      break;
    }
  }
}

function readProgress(stored: StoredProgress): Progress {
  const read = (active: StoredTasks, standby: StoredTasks): Holdings =>
    new Map([
      ...active.flatMap((ids) =>
        keysIn('active', ids).map((task, at) => [task, ids.assignmentEpochs?.[at] ?? stored.memberEpoch] as const),
      ),
      ...standby.flatMap((ids) => keysIn('standby', ids).map((task) => [task, 0] as const)),
    ]);
  return {
    epoch: stored.memberEpoch,
    previousEpoch: stored.previousMemberEpoch,
    state: MEMBER_STATES[stored.state - FIRST_STATE_NUMBER] ?? 'stable',
    assigned: read(stored.activeTasks, stored.standbyTasks),
    revoking: read(stored.activeTasksPendingRevocation, stored.standbyTasksPendingRevocation),
  };
}
