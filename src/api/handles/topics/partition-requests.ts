import type { ResponseBody } from '../../../kafka/protocol/apis.js';
import { Errors } from '../../../kafka/protocol/error-codes.js';
import { type Admin, REQUEST_TIMEOUT_MS } from '../admin.js';
import { accepted, UnavailableError } from '../errors.js';
import { leaderOf, type PartitionState, partitionName } from './metadata.js';

export type Fetched = ResponseBody<'Fetch'>['responses'][number]['partitions'][number];
type End = 'earliest' | 'latest';

const CONSUMER = -1;
/** Any replica answers this id, and from its whole log. */
const DEBUGGING_REPLICA = -2;
const TIMESTAMPS = { earliest: -2, latest: -1 };

/** Where a consumer would start. */
export function consumerOffset(admin: Admin, partition: PartitionState, end: End): Promise<number> {
  return listOffset(admin, leaderOf(admin, partition), CONSUMER, partition, end);
}

/** Where one replica's log starts or ends. */
export function replicaOffset(admin: Admin, broker: number, partition: PartitionState, end: End): Promise<number> {
  return listOffset(admin, broker, DEBUGGING_REPLICA, partition, end);
}

async function listOffset(admin: Admin, broker: number, replicaId: number, partition: PartitionState, end: End) {
  const { topics } = await admin.runtime.call(broker, 'ListOffsets', {
    replicaId,
    timeoutMs: REQUEST_TIMEOUT_MS,
    topics: [{ name: partition.topic, partitions: [{ partitionIndex: partition.index, timestamp: TIMESTAMPS[end] }] }],
  });
  return accepted(topics[0]?.partitions[0], `list the offsets of ${partitionName(partition)}`).offset;
}

/** One fetch that does not wait. The only error that it returns, rather than throws, is OFFSET_OUT_OF_RANGE. */
export async function fetchFromLeader(
  admin: Admin,
  partition: PartitionState,
  { offset, maxBytes, committedOnly = false }: { offset: number; maxBytes: number; committedOnly?: boolean },
): Promise<Fetched> {
  const { topic, topicId, index } = partition;
  const response = await admin.runtime.call(leaderOf(admin, partition), 'Fetch', {
    maxWaitMs: 0,
    maxBytes,
    isolationLevel: committedOnly ? 1 : 0,
    topics: [{ topic, topicId, partitions: [{ partition: index, fetchOffset: offset, partitionMaxBytes: maxBytes }] }],
  });
  const action = `read ${partitionName(partition)}`;
  const fetched = accepted(response, action).responses[0]?.partitions[0];
  return fetched?.errorCode === Errors.OFFSET_OUT_OF_RANGE ? fetched : accepted(fetched, action);
}

/** The smallest fetch that succeeds, for what its answer says of the log. */
export async function fetchFirstBatch(admin: Admin, partition: PartitionState): Promise<Fetched> {
  const offset = await replicaOffset(admin, leaderOf(admin, partition), partition, 'earliest');
  return inRange(await fetchFromLeader(admin, partition, { offset, maxBytes: 1 }), partition);
}

export function inRange(fetched: Fetched, partition: PartitionState): Fetched {
  if (fetched.errorCode === Errors.NONE) return fetched;
  throw new UnavailableError(`The log of ${partitionName(partition)} was cut while it was being read.`);
}
