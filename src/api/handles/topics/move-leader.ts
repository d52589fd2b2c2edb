import { KafkaDoubleError } from '../../../base/errors.js';
import { Errors } from '../../../kafka/protocol/error-codes.js';
import { type Admin, REQUEST_TIMEOUT_MS } from '../admin.js';
import { checkChoice } from '../arguments.js';
import { accepted } from '../errors.js';
import { lookUpPartition } from './look-up-partition.js';
import { type PartitionState, partitionName, topicViews } from './metadata.js';
import { fetchFirstBatch } from './partition-requests.js';
import { awaitPropagation } from './propagation.js';

const PREFERRED_ELECTION = 0;
const HIGH_WATERMARK_PATIENCE_MS = 3000;

/** Does what an operator would: puts the broker first among the replicas, then asks for a preferred election. */
export async function moveLeader(
  admin: Admin,
  topic: string,
  index: number,
  to: number | undefined,
  { awaitsHighWatermark = false } = {},
): Promise<void> {
  if (to !== undefined) checkChoice('to', to, admin.runtime.target.brokerIds);
  const name = partitionName({ topic, index });
  const lookUp = () => lookUpPartition(admin, topic, index);
  const before = await admin.change(`the state of ${name}`, lookUp);
  const leader = to ?? successor(admin, before);
  if (!admin.liveBrokers.includes(leader)) {
    throw new KafkaDoubleError(
      `Broker ${leader} cannot lead ${name} while it is down or isolated. Restart or heal it.`,
    );
  }
  // A broker that holds no replica takes the old leader's place.
  const replaced = before.replicas.includes(leader) ? leader : (before.leader ?? before.replicas[0]);
  const replicas = [leader, ...before.replicas.filter((id) => id !== replaced)];
  const description = `broker ${leader} to lead ${name}`;

  await admin.change(description, () => reassign(admin, before, replicas));
  // Any broker's word will do, since the old leader may be one whose metadata lags.
  await admin.until(`broker ${leader} to be in sync for ${name} (if it is stalled, heal it)`, async () =>
    (await topicViews(admin, topic)).some((view) => {
      const seen = view?.partitions[index];
      return seen?.isr.includes(leader) && seen.replicas.join() === replicas.join();
    }),
  );
  if (awaitsHighWatermark) await awaitHighWatermark(admin, lookUp, leader);
  await admin.change(description, () => elect(admin, before));
  await awaitPropagation(
    admin,
    topic,
    description,
    (view) => view?.partitions[index]?.leader === leader,
    (partition) => partition.index === index,
  );
}

/** A follower hears of the high watermark only with a later fetch. */
function awaitHighWatermark(admin: Admin, lookUp: () => Promise<PartitionState>, follower: number): Promise<void> {
  let wanted: number | undefined;
  return admin.within(HIGH_WATERMARK_PATIENCE_MS, `broker ${follower} to learn the high watermark`, async () => {
    const partition = await lookUp();
    wanted ??= (await fetchFirstBatch(admin, partition)).highWatermark;
    return (await fetchFirstBatch(admin, { ...partition, leader: follower })).highWatermark >= wanted;
  });
}

function successor(admin: Admin, partition: PartitionState): number {
  const { leader, replicas, isr } = partition;
  const others = admin.liveBrokers.filter((id) => id !== leader);
  const inSync = replicas.find((id) => isr.includes(id) && others.includes(id));
  const chosen = inSync ?? (replicas.length === 1 && leader !== null ? others[0] : undefined);
  if (chosen !== undefined) return chosen;
  const advice =
    admin.runtime.target.brokerIds.length === 1
      ? 'Start the cluster with { brokers: 2 } or more.'
      : 'Restart or heal one, and wait until it is in the ISR.';
  throw new KafkaDoubleError(`No other broker can lead ${partitionName(partition)}. ${advice}`);
}

async function reassign(admin: Admin, partition: PartitionState, replicas: number[]): Promise<void> {
  const action = `reassign ${partitionName(partition)}`;
  const response = await admin.askAny('AlterPartitionReassignments', {
    timeoutMs: REQUEST_TIMEOUT_MS,
    topics: [{ name: partition.topic, partitions: [{ partitionIndex: partition.index, replicas }] }],
  });
  accepted(accepted(response, action).responses[0]?.partitions[0], action);
}

async function elect(admin: Admin, partition: PartitionState): Promise<void> {
  const action = `elect a leader for ${partitionName(partition)}`;
  const response = await admin.askAny('ElectLeaders', {
    electionType: PREFERRED_ELECTION,
    topicPartitions: [{ topic: partition.topic, partitions: [partition.index] }],
    timeoutMs: REQUEST_TIMEOUT_MS,
  });
  const answer = accepted(response, action).replicaElectionResults[0]?.partitionResult[0];
  if (answer?.errorCode !== Errors.ELECTION_NOT_NEEDED) accepted(answer, action);
}
