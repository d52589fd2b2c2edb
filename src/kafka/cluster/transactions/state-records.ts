import { decodeRecordKey, decodeVersioned, encodeRecordKey, encodeVersioned } from '../../protocol/data.js';
import { buildBatch } from '../../protocol/records/build-batch.js';
import type { RecordBatch } from '../../protocol/records/record-batch.js';
import { NO_EPOCH, TRANSACTION_STATES, type TransactionMetadata } from './metadata.js';
import { groupByTopic } from './partitions.js';

/** The record that stores `metadata`, or a tombstone. `featureLevel` is that of `transaction.version`. */
export function stateBatch(
  transactionalId: string,
  metadata: TransactionMetadata | null,
  featureLevel: number,
  timestamp: number,
): RecordBatch {
  const key = encodeRecordKey('TransactionLogKey', { transactionalId });
  return buildBatch([{ timestamp, key, value: metadata && encodeValue(metadata, featureLevel) }]);
}

/** The last word on each transactional id. */
export function replay(batches: Iterable<RecordBatch>): Map<string, TransactionMetadata> {
  const latest = new Map<string, Buffer>();
  for (const batch of batches) {
    if (batch.isControl) continue;
    for (const { key, value } of batch.records()) {
      const transactionalId = key && decodeRecordKey(['TransactionLogKey'], key)?.data.transactionalId;
      if (!transactionalId) continue;
      if (value) latest.set(transactionalId, value);
      else latest.delete(transactionalId);
    }
  }
  return new Map(Array.from(latest, ([transactionalId, value]) => [transactionalId, decodeValue(value)]));
}

function encodeValue(metadata: TransactionMetadata, featureLevel: number): Buffer {
  const topics = groupByTopic(metadata.partitions).map(({ topic, partitions }) => ({
    topic,
    partitionIds: partitions,
  }));
  return encodeVersioned('TransactionLogValue', Math.min(featureLevel, 1), {
    producerId: metadata.producerId,
    previousProducerId: metadata.previousProducerId,
    nextProducerId: metadata.nextProducerId,
    producerEpoch: metadata.producerEpoch,
    transactionTimeoutMs: metadata.timeoutMs,
    transactionStatus: TRANSACTION_STATES.indexOf(metadata.state),
    transactionPartitions: metadata.state === 'Empty' ? null : topics,
    transactionLastUpdateTimestampMs: metadata.updatedAt,
    transactionStartTimestampMs: metadata.startedAt,
    clientTransactionVersion: metadata.transactionVersion,
  });
}

function decodeValue(bytes: Buffer): TransactionMetadata {
  const { data } = decodeVersioned('TransactionLogValue', bytes);
  const state = TRANSACTION_STATES[data.transactionStatus];
  if (!state) throw new RangeError(`No transaction state has the number ${data.transactionStatus}`);
  return {
    state,
    producerId: data.producerId,
    producerEpoch: data.producerEpoch,
    previousProducerId: data.previousProducerId,
    nextProducerId: data.nextProducerId,
    lastProducerEpoch: NO_EPOCH,
    timeoutMs: data.transactionTimeoutMs,
    partitions: (data.transactionPartitions ?? []).flatMap(({ topic, partitionIds }) =>
      partitionIds.map((partition) => ({ topic, partition })),
    ),
    startedAt: data.transactionStartTimestampMs,
    updatedAt: data.transactionLastUpdateTimestampMs,
    transactionVersion: data.clientTransactionVersion,
  };
}
