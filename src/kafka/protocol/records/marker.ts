import { decodeVersioned, encodeVersioned } from '../data.js';
import { buildBatch } from './build-batch.js';
import type { RecordBatch } from './record-batch.js';

const ABORT = 0;
const COMMIT = 1;

/** The control record that ends a transaction in one partition. */
export interface Marker {
  readonly producerId: number;
  readonly producerEpoch: number;
  readonly committed: boolean;
  readonly coordinatorEpoch: number;
}

export function buildMarker({ committed, coordinatorEpoch, ...producer }: Marker, timestamp: number): RecordBatch {
  const key = encodeVersioned('ControlRecordTypeSchema', 0, { type: committed ? COMMIT : ABORT });
  const value = encodeVersioned('EndTxnMarker', 0, { coordinatorEpoch });
  return buildBatch([{ timestamp, key, value }], { ...producer, transactional: true, control: true });
}

/** `undefined` for a batch that is not a transaction marker. */
export function readMarker(batch: RecordBatch): Marker | undefined {
  const record = batch.isControl ? batch.records()[0] : undefined;
  if (!record?.key || !record.value) return undefined;
  const { type } = decodeVersioned('ControlRecordTypeSchema', record.key).data;
  if (type !== COMMIT && type !== ABORT) return undefined;
  const { coordinatorEpoch } = decodeVersioned('EndTxnMarker', record.value).data;
  const { producerId, producerEpoch } = batch;
  return { producerId, producerEpoch, committed: type === COMMIT, coordinatorEpoch };
}
