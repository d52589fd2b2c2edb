import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { repository } from '../markdown.mjs';

/** Each is a bug that a broker could have: `right`, in a file of src/kafka/cluster/, becomes `wrong`. `spec` must then fail. */
export const FAULTS = [
  {
    name: 'A retry is not recognised as a duplicate',
    file: 'log/producers/producer-entry.ts',
    right: 'if (batch.producerEpoch !== entry.producerEpoch) return undefined;',
    wrong: 'return undefined;',
    spec: 'idempotence/sequences',
  },
  {
    name: 'Sequences may leave gaps',
    file: 'log/producers/producer-rules.ts',
    right: 'fromClient && !isInSequence(entry, batch, verification)',
    wrong: 'false',
    spec: 'idempotence/sequences',
  },
  {
    name: 'A producer may write with an old epoch',
    file: 'log/producers/producer-rules.ts',
    right: 'batch.producerEpoch < entry.producerEpoch',
    wrong: 'false',
    spec: 'idempotence/sequences',
  },
  {
    name: 'Checksums are not verified',
    file: 'log/validate-batch.ts',
    right: '!batch.hasValidCrc',
    wrong: 'false',
    spec: 'records/validation',
  },
  {
    name: 'The last stable offset is ignored',
    file: 'replication/read-partition.ts',
    right: 'committedOnly ? lastStableOffset : highWatermark',
    wrong: 'highWatermark',
    spec: 'eos/read-committed',
  },
  {
    name: 'Aborted transactions are not listed',
    file: 'replication/read-partition.ts',
    right: 'log.abortedTransactions(offset, log.upperBound(offset, sizeInBytes))',
    wrong: '[]',
    spec: 'eos/read-committed',
  },
  {
    name: 'A fenced producer may end the transaction',
    file: 'transactions/end-rules.ts',
    right: 'if (request.producerEpoch !== current.producerEpoch) return Errors.PRODUCER_FENCED;\n  if (busy)',
    wrong: 'if (busy)',
    spec: 'eos/fencing',
  },
  {
    name: 'Pending offsets count as stable',
    file: 'groups/offsets/fetch.ts',
    right: 'requireStable && entry?.pending.size',
    wrong: 'false',
    spec: 'eos/offsets',
  },
  {
    name: 'Consumers read past the high watermark',
    file: 'replication/read-partition.ts',
    right: 'committedOnly ? lastStableOffset : highWatermark',
    wrong: 'committedOnly ? lastStableOffset : log.logEndOffset',
    spec: 'replication/failover',
  },
  {
    name: 'A follower never truncates',
    file: 'replication/follower.ts',
    right: 'dropDivergedTail(follower, leader);',
    wrong: '',
    spec: 'replication/failover',
  },
  {
    name: 'acks=all does not wait for followers',
    file: 'replication/acknowledgement.ts',
    right: 'leadership.acknowledgement(endOffset)',
    wrong: '0',
    spec: 'replication/failover',
  },
  {
    name: 'Every election may be unclean',
    file: 'controller/partition-change.ts',
    right: "election === 'unclean' ? replicas : []",
    wrong: 'replicas',
    spec: 'replication/failover',
  },
  {
    name: 'Writes ignore min.insync.replicas',
    file: 'replication/leadership.ts',
    right: 'acks === -1 && state.isr.length < this.minIsr',
    wrong: 'false',
    spec: 'replication/in-sync-replicas',
  },
  {
    name: 'Anyone may commit for a group',
    file: 'groups/offsets/commit.ts',
    right: 'group.admitCommit(shard, committer)',
    wrong: 'undefined',
    spec: 'offsets/commit',
  },
  {
    name: 'Sessions never expire',
    file: 'groups/classic/sessions.ts',
    right: '!member.isNew && (member.joining || member.syncing)',
    wrong: 'true',
    spec: 'rebalancing/leaving',
  },
  {
    name: 'A heartbeat does not tell of a rebalance',
    file: 'groups/classic/sessions.ts',
    right: "group.state === 'PreparingRebalance'",
    wrong: 'false',
    spec: 'rebalancing/leaving',
  },
  {
    name: 'A partition is handed on before it is revoked',
    file: 'groups/consumer/reconcile.ts',
    right: '!group.isHeldByAnother(member, partition)',
    wrong: 'true',
    spec: 'rebalancing/consumer-heartbeat',
  },
  {
    name: 'A locked record goes to a second member',
    file: 'share/in-flight.ts',
    right: 'record.deliveryState === Delivery.available &&',
    wrong: '!isComplete(record) &&',
    spec: 'share/delivery',
  },
  {
    name: 'Compaction drops a tombstone at once',
    file: 'log/cleaner/batch-filter.ts',
    right: 'value === null && isPastHorizon',
    wrong: 'value === null',
    spec: 'storage/compaction',
  },
  {
    name: 'An ACL that denies is ignored',
    file: 'security/acl/authorizer.ts',
    right: 'else if (names(acl, action)) return false;',
    wrong: '',
    spec: 'security/acls',
  },
];

export const pathOf = ({ file }) => join(repository, 'src', 'kafka', 'cluster', file);
export const specFileOf = ({ spec }) => `specs/${spec}.spec.ts`;

/** The file's source with the fault in it. */
export function plant(fault, source = readFileSync(pathOf(fault), 'utf8')) {
  const parts = source.split(fault.right);
  if (parts.length === 2) return parts.join(fault.wrong);
  throw new Error(
    `"${fault.name}" no longer applies: src/kafka/cluster/${fault.file} has its text ${parts.length - 1} times, not once. Update scripts/conformance/faults.mjs.`,
  );
}
