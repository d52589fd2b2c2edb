import { decodeVersioned, encodeVersioned } from '../../src/kafka/protocol/data.js';
import { MalformedError } from '../../src/kafka/protocol/error-codes.js';
import { At } from '../../src/kafka/protocol/records/layout.js';
import { readBatches } from '../../src/kafka/protocol/records/record-batch.js';

const HEADER_FIELDS = [
  'baseOffset',
  'lastOffsetDelta',
  'partitionLeaderEpoch',
  'magic',
  'hasValidCrc',
  'baseTimestamp',
  'maxTimestamp',
  'producerId',
  'producerEpoch',
  'baseSequence',
];

/** Every field of every batch, and the size of a cut tail. What cannot be read stays bytes. */
export function openBatches(pieces) {
  if (pieces === null) return null;
  const bytes = Buffer.concat(pieces);
  try {
    const batches = readBatches([bytes]);
    const cutBytes = batches.reduce((left, batch) => left - batch.bytes.length, bytes.length);
    return [...batches.map(openBatch), ...(cutBytes > 0 ? [{ cutBytes }] : [])];
  } catch (error) {
    if (error instanceof MalformedError) return bytes;
    throw error;
  }
}

function openBatch(batch) {
  return {
    ...Object.fromEntries(HEADER_FIELDS.map((name) => [name, batch[name]])),
    attributes: batch.bytes.readInt16BE(At.attributes),
    content: batch.records(),
  };
}

/** Stays bytes, unless its fields say all that they do. */
export function openAssignment(bytes) {
  try {
    const { version, data } = decodeVersioned('ConsumerProtocolAssignment', bytes);
    return encodeVersioned('ConsumerProtocolAssignment', version, data).equals(bytes) ? { version, ...data } : bytes;
  } catch (error) {
    if (error instanceof MalformedError || error instanceof RangeError) return bytes;
    throw error;
  }
}
