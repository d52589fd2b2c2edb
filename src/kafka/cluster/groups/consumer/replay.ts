import { type Data, decodeRecordKey, decodeVersioned, type RecordKey } from '../../../protocol/data.js';
import type { Group, StateRecord } from '../group.js';
import { ConsumerGroup } from './consumer-group.js';
import { type Holdings, MEMBER_STATES, newMember, type Progress } from './member.js';
import { keysOf, partitionKey } from './partitions.js';

const KEY_NAMES = [
  'ConsumerGroupMetadataKey',
  'ConsumerGroupMemberMetadataKey',
  'ConsumerGroupTargetAssignmentMetadataKey',
  'ConsumerGroupTargetAssignmentMemberKey',
  'ConsumerGroupCurrentMemberAssignmentKey',
  'ConsumerGroupRegularExpressionKey',
] as const;

type Key = RecordKey<(typeof KEY_NAMES)[number]>;
type StoredProgress = Data<'ConsumerGroupCurrentMemberAssignmentValue'>;

/** Applies the record, if it is a consumer group's. After compaction, any of them may be the group's first. */
export function replayConsumerRecord(groups: Map<string, Group>, record: StateRecord): void {
  const key = decodeRecordKey(KEY_NAMES, record.key);
  if (!key) return;
  const { groupId } = key.data;
  const known = groups.get(groupId);
  if (record.value) {
    const group = known instanceof ConsumerGroup ? known : new ConsumerGroup(groupId);
    groups.set(groupId, group);
    apply(group, key, record.value);
  } else if (known instanceof ConsumerGroup) {
    // The other tombstones always come with one of these.
    if (key.name === 'ConsumerGroupMetadataKey') groups.delete(groupId);
    if (key.name === 'ConsumerGroupMemberMetadataKey') known.members.delete(key.data.memberId);
    if (key.name === 'ConsumerGroupRegularExpressionKey') known.patterns.delete(key.data.regularExpression);
  }
}

function apply(group: ConsumerGroup, key: Key, value: Buffer): void {
  const member = (memberId: string) => group.members.get(memberId) ?? newMember(memberId);
  switch (key.name) {
    case 'ConsumerGroupMetadataKey': {
      const { epoch, metadataHash } = decodeVersioned('ConsumerGroupMetadataValue', value).data;
      group.generation = epoch;
      group.metadataHash = metadataHash;
      break;
    }
    case 'ConsumerGroupTargetAssignmentMetadataKey': {
      const { data } = decodeVersioned('ConsumerGroupTargetAssignmentMetadataValue', value);
      group.assignmentEpoch = data.assignmentEpoch;
      group.assignmentTimestamp = data.assignmentTimestamp;
      break;
    }
    case 'ConsumerGroupRegularExpressionKey':
      group.patterns.set(
        key.data.regularExpression,
        decodeVersioned('ConsumerGroupRegularExpressionValue', value).data,
      );
      break;
    case 'ConsumerGroupMemberMetadataKey':
      group.put({
        ...member(key.data.memberId),
        profile: decodeVersioned('ConsumerGroupMemberMetadataValue', value).data,
      });
      break;
    case 'ConsumerGroupTargetAssignmentMemberKey': {
      const { topicPartitions } = decodeVersioned('ConsumerGroupTargetAssignmentMemberValue', value).data;
      group.put({ ...member(key.data.memberId), target: new Set(keysOf(topicPartitions)) });
      break;
    }
    case 'ConsumerGroupCurrentMemberAssignmentKey': {
      const { data } = decodeVersioned('ConsumerGroupCurrentMemberAssignmentValue', value);
      group.put({ ...member(key.data.memberId), progress: readProgress(data) });
      break;
    }
  }
}

function readProgress(stored: StoredProgress): Progress {
  const read = (topics: StoredProgress['assignedPartitions']): Holdings =>
    new Map(
      topics.flatMap(({ topicId, partitions, assignmentEpochs }) =>
        partitions.map(
          (index, at) => [partitionKey(topicId, index), assignmentEpochs?.[at] ?? stored.memberEpoch] as const,
        ),
      ),
    );
  return {
    epoch: stored.memberEpoch,
    previousEpoch: stored.previousMemberEpoch,
    state: MEMBER_STATES[stored.state] ?? 'stable',
    assigned: read(stored.assignedPartitions),
    revoking: read(stored.partitionsPendingRevocation),
  };
}
