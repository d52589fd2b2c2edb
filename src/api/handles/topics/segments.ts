import { mkdir, readdir, writeFile } from 'node:fs/promises';
import { join, resolve } from 'node:path';
import { KafkaDoubleError } from '../../../base/errors.js';
import { logFiles } from '../../../kafka/cluster/log/log-files.js';
import { readMarker } from '../../../kafka/protocol/records/marker.js';
import type { RecordBatch } from '../../../kafka/protocol/records/record-batch.js';
import type { Admin } from '../admin.js';
import { invalid } from '../arguments.js';
import type { Codecs } from '../types.js';
import { type PartitionState, partitionName } from './metadata.js';
import { decodeRecords } from './payloads.js';
import type { ReplicaOptions, Segment, SegmentBatch } from './segment-types.js';
import { readReplica } from './storage.js';

interface Place {
  readonly topic: string;
  readonly index: number;
}

export async function segmentsOf(admin: Admin, place: Place, codecs: Codecs, options: ReplicaOptions) {
  const { partition, image } = await readReplica(admin, place, options, 'segments()');
  const segments: Segment[] = [];
  for (const { baseOffset, batches } of image.segments) {
    const segment: Segment = { baseOffset, sizeInBytes: 0, maxTimestamp: -1, batches: [] };
    for (const batch of batches) {
      segment.sizeInBytes += batch.bytes.length;
      segment.maxTimestamp = Math.max(segment.maxTimestamp, batch.maxTimestamp);
      segment.batches.push(await describeBatch(batch, partition, codecs));
    }
    segments.push(segment);
  }
  return segments;
}

async function describeBatch(batch: RecordBatch, partition: PartitionState, codecs: Codecs): Promise<SegmentBatch> {
  const { baseOffset, lastOffset, compression, producerId, producerEpoch, baseSequence, deleteHorizon } = batch;
  const marker = readMarker(batch);
  const records = batch.isControl ? [] : await decodeRecords(batch.records(), partition, codecs);
  return {
    baseOffset,
    lastOffset,
    sizeInBytes: batch.bytes.length,
    compression,
    leaderEpoch: batch.partitionLeaderEpoch,
    producerId,
    producerEpoch,
    baseSequence,
    transactional: batch.isTransactional,
    ...(marker && { marker: marker.committed ? 'commit' : 'abort' }),
    ...(deleteHorizon !== undefined && { deleteHorizon }),
    records,
  };
}

/** Gives the partition's own directory, which it makes inside `directory`. */
export async function writeSegments(admin: Admin, place: Place, directory: string, options: ReplicaOptions) {
  if (typeof directory !== 'string' || directory === '') throw invalid('directory', 'a path', directory);
  const { partition, image } = await readReplica(admin, place, options, 'writeSegments()');
  const path = resolve(directory, partitionName(partition));
  await mkdir(path, { recursive: true });
  // Files from another moment would make a log that never was, and they are not ours to delete.
  if ((await readdir(path)).length > 0) {
    throw new KafkaDoubleError(`Cannot write the segments to ${path}: it is not empty. Choose another directory.`);
  }
  for (const [name, pieces] of logFiles(image, partition.topicId)) {
    await writeFile(join(path, name), Buffer.concat(pieces), { flag: 'wx' });
  }
  return path;
}
