import type { Anomaly } from '../history/anomalies/anomaly.js';
import { Facts, groupBy } from '../history/anomalies/facts.js';
import type { LogContents } from '../history/anomalies/final-log.js';
import { findAnomalies } from '../history/anomalies/find-anomalies.js';
import { clipRecords } from '../history/batches.js';
import { readBatches } from '../kafka/protocol/records/record-batch.js';
import type { Admin } from './handles/admin.js';
import { findTopic, leaderOf, type PartitionState } from './handles/topics/metadata.js';
import { fetchFromLeader, inRange, replicaOffset } from './handles/topics/partition-requests.js';

const FETCH_BYTES = 8 * 1024 * 1024;

/** Holds the history against the logs as they are now. `undefined` where no record was ever written or read. */
export async function anomaliesOf(admin: Admin): Promise<Anomaly[] | undefined> {
  const live = admin.runtime.history.recording;
  // Clients go on while the logs are read, and what they write meanwhile must not seem lost.
  const recording = { ...live, entries: [...live.entries] };
  const facts = new Facts(recording);
  if (!facts.hasRecords) return undefined;

  const logs: LogContents[] = [];
  for (const places of groupBy(facts.places(), ({ topic }) => topic)) {
    const topic = places[0] && (await findTopic(admin, places[0].topic));
    for (const partition of places.flatMap((place) => topic?.partitions[place.partition] ?? [])) {
      logs.push(await contentsOf(admin, partition));
    }
  }
  return findAnomalies(recording, facts, logs);
}

async function contentsOf(admin: Admin, partition: PartitionState): Promise<LogContents> {
  const leader = leaderOf(admin, partition);
  const startOffset = await replicaOffset(admin, leader, partition, 'earliest');
  const endOffset = await replicaOffset(admin, leader, partition, 'latest');
  const batches: Buffer[] = [];
  for (let offset = startOffset; offset < endOffset; ) {
    const { records } = inRange(await fetchFromLeader(admin, partition, { offset, maxBytes: FETCH_BYTES }), partition);
    const fetched = readBatches(records);
    // One by one, so that each keeps its preview.
    for (const { bytes } of fetched) batches.push(...(clipRecords([bytes]) ?? []));
    offset = (fetched.at(-1)?.lastOffset ?? endOffset) + 1;
  }
  return { topic: partition.topic, partition: partition.index, startOffset, endOffset, batches };
}
