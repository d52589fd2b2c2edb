import { Errors } from '../../../kafka/protocol/error-codes.js';
import type { Admin } from '../admin.js';
import { allTopics, type PartitionState } from '../topics/metadata.js';
import { topicSettings } from '../topics/topic-settings.js';
import type { Metrics } from '../types.js';

const MIN_ISR = 'min.insync.replicas';

/** Works out from what an admin client can ask what the brokers and the controller would report over JMX. */
export async function readMetrics(admin: Admin): Promise<Metrics> {
  const partitions = (await allTopics(admin)).flatMap((topic) => topic.partitions);
  // Leaders report these, so a partition whose leader is down is in nobody's count.
  const underReplicated = partitions.filter(
    ({ leader, isr, replicas }) => leader !== null && admin.isRunning(leader) && isr.length < replicas.length,
  );
  const minIsr = await minIsrByTopic(admin, underReplicated);
  return {
    UnderReplicatedPartitions: underReplicated.length,
    UnderMinIsrPartitionCount: underReplicated.filter(({ topic, isr }) => isr.length < (minIsr.get(topic) ?? 0)).length,
    OfflinePartitionsCount: partitions.filter(({ leader }) => leader === null).length,
    ActiveControllerCount: (await hasActiveController(admin)) ? 1 : 0,
  };
}

async function minIsrByTopic(admin: Admin, partitions: readonly PartitionState[]): Promise<Map<string, number>> {
  const minIsr = new Map<string, number>();
  for (const topic of new Set(partitions.map((partition) => partition.topic))) {
    minIsr.set(topic, Number((await topicSettings(admin, topic, [MIN_ISR]))[MIN_ISR]));
  }
  return minIsr;
}

async function hasActiveController(admin: Admin): Promise<boolean> {
  // A broker passes this request on, and would keep it until its timeout if it could reach no controller.
  if (admin.isControllerStopped) return false;
  if (admin.liveBrokers.length === 0) return true;
  const topics = [{ topicName: '__cluster_metadata', partitions: [{ partitionIndex: 0 }] }];
  const quorum = (await admin.askAny('DescribeQuorum', { topics })).topics[0]?.partitions[0];
  return quorum?.errorCode === Errors.NONE && quorum.leaderId >= 0;
}
