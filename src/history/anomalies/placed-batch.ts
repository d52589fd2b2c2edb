import { At } from '../../kafka/protocol/records/layout.js';
import { RecordBatch } from '../../kafka/protocol/records/record-batch.js';
import { type BatchSummary, previewBatch, summarizeBatch } from '../batches.js';
import type { Place } from '../parts.js';
import { describeRecords } from '../words.js';
import type { Span } from './anomaly.js';

/** A clipped batch, at its offsets in a partition. */
export interface PlacedBatch extends Place, BatchSummary {
  readonly head: Buffer;
}

/** A batch that a client sends does not know its offsets yet, so the answer's `baseOffset` places it. */
export function placeBatch({ topic, partition }: Place, head: Buffer, baseOffset?: number): PlacedBatch {
  const summary = summarizeBatch(head);
  const offsets = baseOffset !== undefined && { baseOffset, lastOffset: baseOffset + summary.count - 1 };
  return { topic, partition, head, ...summary, ...offsets };
}

export function spanOf(batch: PlacedBatch, firstOffset = batch.baseOffset, lastOffset = batch.lastOffset): Span {
  const { topic, partition, head, baseOffset, count } = batch;
  const start = new RecordBatch(head).baseOffset - baseOffset;
  const records = count === 0 ? 'no records' : describeRecords([head], start + firstOffset, start + lastOffset);
  return { topic, partition, firstOffset, lastOffset, records };
}

/** Whether two sightings are of one batch, which a broker may have stamped, recompressed or compacted in between. */
export function isSameBatch(a: PlacedBatch, b: PlacedBatch): boolean {
  if (a.baseOffset !== b.baseOffset || a.lastOffset !== b.lastOffset) return false;
  if (a.crc === b.crc) return true;
  if (a.producerId !== b.producerId || (a.producerId >= 0 && a.baseSequence !== b.baseSequence)) return false;
  if (a.count !== b.count) return true;
  const [one, other] = [new RecordBatch(a.head), new RecordBatch(b.head)];
  const wasRewritten =
    a.head.readInt16BE(At.attributes) !== b.head.readInt16BE(At.attributes) ||
    (one.baseTimestamp === other.baseTimestamp) !== (one.maxTimestamp === other.maxTimestamp);
  return wasRewritten && previewsAgree(a.head, b.head) !== false;
}

/** `undefined` where too little of one of them was kept to tell. */
export function previewsAgree(a: Buffer, b: Buffer): boolean | undefined {
  const [ours, theirs] = [previewBatch(a), previewBatch(b)];
  const comparable = Math.min(ours.length, theirs.length);
  if (comparable === 0) return undefined;
  // The last record of a clipped batch may be cut anywhere.
  const agree = (one: string | null, other: string | null | undefined) =>
    one === other || Boolean(one?.endsWith('…') && other?.startsWith(one.slice(0, -1)));
  const same = (one: string | null, other: string | null) => agree(one, other) || agree(other, one);
  return ours
    .slice(0, comparable)
    .every(
      ({ key, value }, index) => same(key, theirs[index]?.key ?? null) && same(value, theirs[index]?.value ?? null),
    );
}
