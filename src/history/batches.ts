import { COMPRESSIONS } from '../kafka/protocol/compression/compression.js';
import { MalformedError } from '../kafka/protocol/error-codes.js';
import { RecordsBudget } from '../kafka/protocol/limits.js';
import { Reader } from '../kafka/protocol/reader.js';
import { At, Attribute, LOG_OVERHEAD } from '../kafka/protocol/records/layout.js';
import { readMarker } from '../kafka/protocol/records/marker.js';
import { RecordBatch } from '../kafka/protocol/records/record-batch.js';
import type { Records } from '../kafka/protocol/tables.js';
import { keptBytes } from './kept-bytes.js';

const PREVIEWED_BATCHES = 5;
const PREVIEWED_RECORDS = 5;
const PREVIEW_BYTES = 100;
const KEPT_BATCH_BYTES = 2048;
/** So few bytes of zstd can hold 64 MiB. A batch that holds more than this has no preview. */
const PREVIEW_INFLATED_BYTES = 256 * 1024;
/** A transaction marker fits in this. */
const KEPT_HEADER_BYTES = 80;

export type RecordPreview = { readonly key: string | null; readonly value: string | null };

export type BatchSummary = {
  readonly baseOffset: number;
  readonly lastOffset: number;
  readonly count: number;
  readonly bytes: number;
  readonly crc: number;
  readonly compression: string;
  readonly producerId: number;
  readonly producerEpoch: number;
  readonly baseSequence: number;
  readonly transactional: boolean;
  readonly marker?: 'commit' | 'abort';
};

/** The start of each batch, one to a piece, so that history pins no large buffer. Small batches stay whole. */
export function clipRecords(records: Records | null): Records | null {
  if (records === null || records.length === 0) return records;
  const heads: Buffer[] = [];
  for (const piece of records) {
    for (let start = 0; piece.length - start >= At.records; ) {
      const size = LOG_OVERHEAD + piece.readInt32BE(start + At.length);
      if (size < At.records || start + size > piece.length) break;
      const kept = heads.length < PREVIEWED_BATCHES ? bytesForPreview(piece, start, size) : KEPT_HEADER_BYTES;
      heads.push(keptBytes(piece, start, Math.min(size, kept)));
      start += size;
    }
  }
  // An array that has grown has room for 16 more.
  return heads.slice();
}

/** By the batches' headers, without transaction markers. */
export function countRecords(records: Records): number {
  let count = 0;
  for (const piece of records) {
    for (let start = 0; piece.length - start >= At.records; ) {
      const isMarker = (piece.readInt16BE(start + At.attributes) & Attribute.control) !== 0;
      if (!isMarker) count += Math.max(0, piece.readInt32BE(start + At.recordCount));
      start += Math.max(At.records, LOG_OVERHEAD + piece.readInt32BE(start + At.length));
    }
  }
  return count;
}

/** Of a large batch, nothing after the last record of its preview is ever shown. */
function bytesForPreview(piece: Buffer, start: number, size: number): number {
  if (size <= KEPT_BATCH_BYTES) return size;
  const head = piece.subarray(start, start + KEPT_BATCH_BYTES);
  if (compressionName(head) !== 'none') return KEPT_HEADER_BYTES;
  const reader = new Reader(head, At.records);
  for (let count = 0; count < PREVIEWED_RECORDS && reader.remaining > 0; count++) {
    const length = unlessMalformed(() => reader.varint()) ?? -1;
    reader.skip(length < 0 ? reader.remaining : Math.min(length, reader.remaining));
  }
  return Math.max(KEPT_HEADER_BYTES, head.length - reader.remaining);
}

/** Takes one piece of what `clipRecords` gave, or a whole batch. */
export function summarizeBatch(head: Buffer): BatchSummary {
  const batch = new RecordBatch(head);
  const mayBeMarker = batch.isControl && compressionName(head) === 'none';
  const marker = mayBeMarker ? unlessMalformed(() => readMarker(batch)) : undefined;
  return {
    baseOffset: batch.baseOffset,
    lastOffset: batch.lastOffset,
    count: batch.recordCount,
    bytes: sizeOf(head),
    crc: batch.crc,
    compression: compressionName(head),
    producerId: batch.producerId,
    producerEpoch: batch.producerEpoch,
    baseSequence: batch.baseSequence,
    transactional: batch.isTransactional,
    ...(marker && { marker: marker.committed ? 'commit' : 'abort' }),
  };
}

/** The first few records as text, as far as they were kept. */
export function previewBatch(head: Buffer): RecordPreview[] {
  const batch = new RecordBatch(head);
  if (batch.isControl) return [];
  if (head.length < sizeOf(head)) {
    return compressionName(head) === 'none' && head.length > KEPT_HEADER_BYTES ? previewClipped(head) : [];
  }
  const records =
    unlessMalformed(() => batch.records(new RecordsBudget(PREVIEW_INFLATED_BYTES, KEPT_BATCH_BYTES))) ?? [];
  return records.slice(0, PREVIEWED_RECORDS).map(({ key, value }) => ({ key: preview(key), value: preview(value) }));
}

function previewClipped(head: Buffer): RecordPreview[] {
  const previews: RecordPreview[] = [];
  const batch = new Reader(head, At.records);
  unlessMalformed(() => {
    while (previews.length < PREVIEWED_RECORDS) {
      const record = new Reader(batch.bytes(Math.min(batch.varint(), batch.remaining)));
      record.int8(); // attributes
      record.varlong(); // timestamp delta
      record.varint(); // offset delta
      previews.push({ key: previewField(record), value: previewField(record) });
    }
  });
  return previews;
}

function previewField(record: Reader): string | null {
  const length = record.varint();
  return length < 0 ? null : preview(record.bytes(Math.min(length, record.remaining)), length);
}

function preview(bytes: Buffer | null, length = bytes?.length ?? 0): string | null {
  if (bytes === null) return null;
  const shown = bytes.subarray(0, PREVIEW_BYTES);
  // Streaming holds back a character that the cut split.
  const text = new TextDecoder().decode(shown, { stream: shown.length < length });
  return shown.length < length ? `${text}…` : text;
}

function sizeOf(head: Buffer): number {
  return LOG_OVERHEAD + head.readInt32BE(At.length);
}

function compressionName(head: Buffer): string {
  return COMPRESSIONS[head.readInt16BE(At.attributes) & Attribute.compression] ?? 'unknown';
}

/** Clients may send anything, and history must still be readable. */
export function unlessMalformed<T>(read: () => T): T | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof MalformedError || error instanceof RangeError) return undefined;
    throw error;
  }
}
