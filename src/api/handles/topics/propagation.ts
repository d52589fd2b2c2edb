import type { Admin } from '../admin.js';
import { type PartitionState, type TopicState, topicViews } from './metadata.js';
import { fetchFirstBatch, replicaOffset } from './partition-requests.js';

/**
 * Waits until every live broker's view of a topic passes `isCurrent`, and the partitions that `mustServe` picks do
 * serve. A test that holds the double's metadata wants a broker to lag, so there one view is enough.
 */
export async function awaitPropagation(
  admin: Admin,
  name: string,
  description: string,
  isCurrent: (view: TopicState | undefined) => boolean,
  mustServe: (partition: PartitionState) => boolean = () => true,
): Promise<void> {
  await admin.until(description, async () => {
    const views = await topicViews(admin, name);
    if (admin.onDouble && admin.runtime.isHolding()) return views.some(isCurrent);
    if (!views.every(isCurrent)) return false;
    await Promise.all(views[0]?.partitions.filter(mustServe).map((partition) => probe(admin, partition)) ?? []);
    return true;
  });
}

/** A broker tells of a partition a moment before it has opened the log. */
async function probe(admin: Admin, partition: PartitionState): Promise<void> {
  const live = partition.replicas.filter((id) => admin.liveBrokers.includes(id));
  await Promise.all(live.map((id) => replicaOffset(admin, id, partition, 'latest')));
  if (live.some((id) => id === partition.leader)) await fetchFirstBatch(admin, partition);
}
