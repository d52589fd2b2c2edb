import { Errors } from '../../../protocol/error-codes.js';
import type { Marker } from '../../../protocol/records/marker.js';
import type { RecordBatch } from '../../../protocol/records/record-batch.js';
import { addToSequence, lastSequenceOf, NO_PRODUCER_EPOCH, type ProducerEntry } from './producer-entry.js';
import type { Verification } from './verifications.js';

const MAX_PRODUCER_EPOCH = 0x7fff;

export interface DataContext {
  readonly fromClient: boolean;
  readonly mustBeVerified: boolean;
  readonly verification: Verification | undefined;
}

export function hasOngoingTransaction(entry: ProducerEntry, producerEpoch: number): boolean {
  return entry.transactionStartOffset !== undefined && entry.producerEpoch === producerEpoch;
}

/** Why a leader refuses a producer's batch that is not a retry. */
export function dataError(entry: ProducerEntry, batch: RecordBatch, context: DataContext): number | undefined {
  const { fromClient, mustBeVerified, verification } = context;
  if (batch.producerEpoch < entry.producerEpoch) return Errors.INVALID_PRODUCER_EPOCH;
  const opensTransaction = batch.isTransactional && !hasOngoingTransaction(entry, batch.producerEpoch);
  if (opensTransaction && mustBeVerified && !verification?.confirmed) return Errors.INVALID_TXN_STATE;
  if (fromClient && !isInSequence(entry, batch, verification)) return Errors.OUT_OF_ORDER_SEQUENCE_NUMBER;
  if (!batch.isTransactional && entry.transactionStartOffset !== undefined) return Errors.INVALID_TXN_STATE;
  return undefined;
}

function isInSequence(entry: ProducerEntry, batch: RecordBatch, verification: Verification | undefined): boolean {
  const { baseSequence, producerEpoch } = batch;
  if (verification?.transactionsV2 && entry.batches.length === 0 && baseSequence !== 0) return false;
  if (verification && baseSequence > verification.lowestSequence) return false;
  // An unknown producer may be one that has expired here, so it may start anywhere.
  if (entry.producerEpoch === NO_PRODUCER_EPOCH) return true;
  return baseSequence === (producerEpoch === entry.producerEpoch ? addToSequence(lastSequenceOf(entry), 1) : 0);
}

export function markerError(entry: ProducerEntry, marker: Marker, transactionVersion: number): number | undefined {
  const { producerEpoch, coordinatorEpoch } = marker;
  // Version 2 ends each transaction with a new epoch, so a marker with an open transaction's own epoch is a late one.
  const isLate =
    transactionVersion >= 2 && hasOngoingTransaction(entry, producerEpoch) && producerEpoch !== MAX_PRODUCER_EPOCH;
  if (isLate || producerEpoch < entry.producerEpoch) return Errors.INVALID_PRODUCER_EPOCH;
  return coordinatorEpoch < entry.coordinatorEpoch ? Errors.TRANSACTION_COORDINATOR_FENCED : undefined;
}
