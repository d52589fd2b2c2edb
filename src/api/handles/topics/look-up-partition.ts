import { Errors } from '../../../kafka/protocol/error-codes.js';
import type { Admin } from '../admin.js';
import { knowsBetter, type PartitionState, partitionState, requirePartition, requireTopic } from './metadata.js';

/** The state of one partition. On the double its cost does not grow with the topic, so a test can loop over them all. */
export async function lookUpPartition(admin: Admin, topic: string, index: number): Promise<PartitionState> {
  const canAskForOne = admin.onDouble && (await admin.offers('DescribeTopicPartitions'));
  const found = canAskForOne ? await describeOne(admin, topic, index) : undefined;
  return found ?? requirePartition(await requireTopic(admin, topic), index);
}

/** Nothing unless every broker knows the same partition. The whole topic then tells what is the matter. */
async function describeOne(admin: Admin, name: string, index: number): Promise<PartitionState | undefined> {
  const cursor = { topicName: name, partitionIndex: index };
  const answers = await admin.askAll('DescribeTopicPartitions', {
    topics: [{ name }],
    responsePartitionLimit: 1,
    cursor,
  });
  let best: PartitionState | undefined;
  for (const [broker, { topics }] of answers) {
    const [topic] = topics;
    const answer = topic?.partitions[0];
    if (topic?.errorCode !== Errors.NONE || answer?.partitionIndex !== index) return undefined;
    if (best && best.topicId !== topic.topicId) return undefined;
    const view = partitionState(name, topic.topicId, answer);
    if (knowsBetter(broker, view, best)) best = view;
  }
  admin.topicsSeen.add(name);
  if (best) admin.runtime.history.learnTopic(best.topicId, name);
  return best;
}
