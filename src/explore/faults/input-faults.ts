import type { EncodedRecord } from '../../api/input-faults.js';
import { describeRecords } from '../../history/words.js';
import { buildBatch } from '../../kafka/protocol/records/build-batch.js';
import type { SeenPoint } from '../points/step.js';
import { type PlannedFault, THE_TEST } from '../schedule.js';

const POISON_KEY = Buffer.from('kafka-double-poison');
/** Not JSON, not UTF-8, and without the first byte of a schema registry's format. */
const MALFORMED = Buffer.from('{"\xff', 'latin1');

/** The point at a record that the test appends. */
export function inputPoint(topic: string, occurrence: number, record: EncodedRecord): SeenPoint {
  const label = `append to ${topic}`;
  const where = { process: THE_TEST, name: topic };
  return {
    ...where,
    ...{ phase: 'at', occurrence, previous: undefined, pending: [], time: undefined, errors: [], variants: [] },
    ...{ group: undefined, hasCommitted: false, mayHandleSigterm: false, canPause: false },
    step: {
      ...where,
      ...{ occurrence, label, shape: label, type: 'input', path: undefined, place: undefined },
      ...{ writes: true, isRoutine: false, isFragile: false, expectsAnswer: false },
      records: describeRecords([buildBatch([record]).bytes]),
    },
  };
}

export function withInputFault({ kind, variant }: PlannedFault, record: EncodedRecord): EncodedRecord[] {
  if (kind === 'duplicate') return [record, { ...record }];
  return [{ ...record, key: POISON_KEY, value: variant === 'tombstone' ? null : MALFORMED }, record];
}
