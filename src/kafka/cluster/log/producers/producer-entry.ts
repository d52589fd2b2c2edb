import type { Marker } from '../../../protocol/records/marker.js';
import type { RecordBatch } from '../../../protocol/records/record-batch.js';

/** As many as a producer may have in flight. */
const BATCHES_REMEMBERED = 5;
const SEQUENCE_COUNT = 2 ** 31;
export const NO_SEQUENCE = -1;
export const NO_PRODUCER_EPOCH = -1;

export interface RememberedBatch {
  readonly baseSequence: number;
  readonly lastSequence: number;
  readonly baseOffset: number;
  readonly lastOffset: number;
  readonly maxTimestamp: number;
}

/** What a partition knows of one producer. It never changes, so snapshots share it. */
export interface ProducerEntry {
  readonly producerEpoch: number;
  readonly coordinatorEpoch: number;
  readonly lastTimestamp: number;
  /** The latest of this epoch, oldest first. */
  readonly batches: readonly RememberedBatch[];
  readonly transactionStartOffset: number | undefined;
}

export const UNKNOWN_PRODUCER: ProducerEntry = {
  producerEpoch: NO_PRODUCER_EPOCH,
  coordinatorEpoch: -1,
  lastTimestamp: -1,
  batches: [],
  transactionStartOffset: undefined,
};

/** Sequences wrap around to 0 after the largest int32. */
export function addToSequence(sequence: number, count: number): number {
  return (sequence + count) % SEQUENCE_COUNT;
}

export function lastSequenceOf(entry: ProducerEntry): number {
  return entry.batches.at(-1)?.lastSequence ?? NO_SEQUENCE;
}

/** A retry is known by its sequences alone. Kafka does not compare the records. */
export function findOriginal(entry: ProducerEntry, batch: RecordBatch): RememberedBatch | undefined {
  if (batch.producerEpoch !== entry.producerEpoch) return undefined;
  const { baseSequence, lastSequence } = remembered(batch);
  return entry.batches.find((known) => known.baseSequence === baseSequence && known.lastSequence === lastSequence);
}

export function afterData(entry: ProducerEntry, batch: RecordBatch): ProducerEntry {
  const earlier = batchesOfEpoch(entry, batch.producerEpoch).slice(1 - BATCHES_REMEMBERED);
  return {
    producerEpoch: batch.producerEpoch,
    coordinatorEpoch: entry.coordinatorEpoch,
    lastTimestamp: batch.maxTimestamp,
    batches: [...earlier, remembered(batch)],
    transactionStartOffset: entry.transactionStartOffset ?? (batch.isTransactional ? batch.baseOffset : undefined),
  };
}

export function afterMarker(entry: ProducerEntry, marker: Marker, timestamp: number): ProducerEntry {
  return {
    producerEpoch: marker.producerEpoch,
    coordinatorEpoch: marker.coordinatorEpoch,
    lastTimestamp: timestamp,
    batches: batchesOfEpoch(entry, marker.producerEpoch),
    transactionStartOffset: undefined,
  };
}

function batchesOfEpoch(entry: ProducerEntry, producerEpoch: number): readonly RememberedBatch[] {
  return producerEpoch === entry.producerEpoch ? entry.batches : [];
}

function remembered(batch: RecordBatch): RememberedBatch {
  const { baseSequence, baseOffset, lastOffset, maxTimestamp } = batch;
  const lastSequence = baseSequence === NO_SEQUENCE ? NO_SEQUENCE : addToSequence(baseSequence, batch.lastOffsetDelta);
  return { baseSequence, lastSequence, baseOffset, lastOffset, maxTimestamp };
}
