import type { Uuid } from '../../protocol/tables.js';
import { Writer } from '../../protocol/writer.js';
import type { LogImage, SegmentImage } from './log-image.js';

const ABORTED_TRANSACTION_VERSION = 0;
const CHECKPOINT_VERSION = 0;

/** The contents of a partition's directory, in pieces, by file name. */
export function logFiles({ segments, leaderEpochs }: LogImage, topicId: Uuid): Map<string, readonly Buffer[]> {
  const epochs = leaderEpochs.map(({ leaderEpoch, startOffset }) => `${leaderEpoch} ${startOffset}\n`);
  return new Map([
    ...segments.flatMap(segmentFiles),
    ['leader-epoch-checkpoint', [Buffer.from(`${CHECKPOINT_VERSION}\n${epochs.length}\n${epochs.join('')}`)]],
    ['partition.metadata', [Buffer.from(`version: 0\ntopic_id: ${topicId}`)]],
  ]);
}

function segmentFiles(segment: SegmentImage): [string, readonly Buffer[]][] {
  const { baseOffset, batches, offsetIndex, timeIndex, aborted } = segment;
  const name = String(baseOffset).padStart(20, '0');
  const offsets = table(offsetIndex, (writer, { offset, position }) => {
    writer.int32(offset - baseOffset);
    writer.int32(position);
  });
  const times = table(timeIndex, (writer, { timestamp, offset }) => {
    writer.int64(timestamp);
    writer.int32(offset - baseOffset);
  });
  const transactions = table(aborted, (writer, { producerId, firstOffset, markerOffset, stableOffset }) => {
    writer.int16(ABORTED_TRANSACTION_VERSION);
    for (const field of [producerId, firstOffset, markerOffset, stableOffset]) writer.int64(field);
  });
  const files: [string, readonly Buffer[]][] = [
    [`${name}.log`, batches.map(({ bytes }) => bytes)],
    [`${name}.index`, offsets],
    [`${name}.timeindex`, times],
  ];
  if (aborted.length > 0) files.push([`${name}.txnindex`, transactions]);
  return files;
}

function table<T>(entries: readonly T[], write: (writer: Writer, entry: T) => void): Buffer[] {
  const writer = new Writer();
  for (const entry of entries) write(writer, entry);
  return [writer.toBuffer()];
}
