import { type MetadataLogRecord, metadataLogRecord } from '../../../protocol/metadata-records.js';
import { type MetadataRecord, NO_LEADER, type PartitionState } from '../metadata.js';
import type { MetadataView } from '../metadata-image.js';
import type { MetadataLog } from '../metadata-log.js';

export function partitionRecord(
  { topic, partition: partitionId, state }: Extract<MetadataRecord, { type: 'partition' }>,
  image: MetadataView,
  log: MetadataLog,
): MetadataLogRecord {
  const listsOf = ({ replicas, isr, adding, removing, elr, lastKnownLeader }: PartitionState) => ({
    replicas,
    isr,
    addingReplicas: adding,
    removingReplicas: removing,
    directories: replicas.map((id) => log.directoryIdOf(id)),
    eligibleLeaderReplicas: elr,
    lastKnownElr: lastKnownLeader === NO_LEADER ? [] : [lastKnownLeader],
  });
  const identity = { topicId: image.topic(topic)?.id, partitionId };
  const { leader, leaderEpoch, partitionEpoch } = state;
  const before = image.partition(topic, partitionId);
  if (!before) {
    const lists = { ...listsOf(state), eligibleLeaderReplicas: null, lastKnownElr: null };
    return metadataLogRecord('PartitionRecord', { ...identity, ...lists, leader, leaderEpoch, partitionEpoch });
  }
  const old: Record<string, unknown> = listsOf(before);
  const changed = Object.entries(listsOf(state)).filter(([field, list]) => String(list) !== String(old[field]));
  // Naming a leader, even the same one, is what moves the leader epoch.
  const election = leaderEpoch === before.leaderEpoch ? {} : { leader };
  return metadataLogRecord('PartitionChangeRecord', { ...identity, ...Object.fromEntries(changed), ...election });
}
