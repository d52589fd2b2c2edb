import type { Admin } from '../admin.js';
import type { Context } from '../context.js';
import { skipTransient } from '../errors.js';
import { registerSubject } from '../subjects.js';
import type * as Public from '../types.js';
import { lookUpPartition } from './look-up-partition.js';
import { type PartitionState, partitionName } from './metadata.js';
import { moveLeader } from './move-leader.js';
import { fetchFirstBatch, replicaOffset } from './partition-requests.js';
import type { ReplicaOptions, Segment } from './segment-types.js';
import { segmentsOf, writeSegments } from './segments.js';
import { TopicReader } from './topic-reader.js';

export class Partition implements Public.Partition {
  readonly #admin: Admin;
  readonly #reader: TopicReader;

  constructor(
    context: Context,
    readonly topic: string,
    readonly index: number,
    codecs: Public.Codecs,
  ) {
    this.#admin = context.admin;
    this.#reader = new TopicReader(context, topic, codecs, index);
    registerSubject(this, { kind: 'partition', context, reader: this.#reader });
  }

  records(options?: Public.ReadOptions): Promise<Public.KafkaRecord[]> {
    return this.#reader.records(options);
  }

  describe(): Promise<Public.PartitionDescription> {
    const admin = this.#admin;
    return admin.read(`the state of ${partitionName(this)}`, async () => {
      const partition = await lookUpPartition(admin, this.topic, this.index);
      const { leader, leaderEpoch, replicas, isr } = partition;
      // The watermarks come first, so that no log seems to end below them.
      const watermarks = await watermarksOf(admin, partition);
      const logEndOffsets = await logEndsOf(admin, partition);
      return { leader, leaderEpoch, replicas: [...replicas], isr: [...isr], ...watermarks, logEndOffsets };
    });
  }

  segments(options: ReplicaOptions = {}): Promise<Segment[]> {
    return segmentsOf(this.#admin, this, this.#reader.codecs, options);
  }

  writeSegments(directory: string, options: ReplicaOptions = {}): Promise<string> {
    return writeSegments(this.#admin, this, directory, options);
  }

  moveLeader(to?: number): Promise<void> {
    return moveLeader(this.#admin, this.topic, this.index, to);
  }
}

/** A fetch tells them even where ListOffsets will not, as on a new leader whose high watermark lags. */
async function watermarksOf(admin: Admin, partition: PartitionState) {
  const { leader } = partition;
  if (leader === null || !admin.isRunning(leader)) {
    return { logStartOffset: -1, lastStableOffset: -1, highWatermark: -1 };
  }
  const { logStartOffset, lastStableOffset, highWatermark } = await fetchFirstBatch(admin, partition);
  return { logStartOffset, lastStableOffset, highWatermark };
}

async function logEndsOf(admin: Admin, partition: PartitionState): Promise<Record<number, number>> {
  const ends: Record<number, number> = {};
  for (const id of partition.replicas.filter((replica) => admin.isRunning(replica))) {
    const end = await replicaOffset(admin, id, partition, 'latest').catch(skipTransient);
    if (end !== undefined) ends[id] = end;
  }
  return ends;
}
