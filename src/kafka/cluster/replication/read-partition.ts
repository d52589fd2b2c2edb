import { Errors } from '../../protocol/error-codes.js';
import type { Records, Uuid } from '../../protocol/tables.js';
import { comparePosition, type EpochEnd, type FetchPosition } from './divergence.js';
import type { Replica } from './replica.js';
import type { ReplicaHost } from './replica-host.js';
import { nearestFollower } from './replica-selector.js';

export interface PartitionFetch extends FetchPosition {
  /** Empty where the request names topics by id. */
  readonly topic: string;
  readonly topicId: Uuid | undefined;
  /** The name that the id stood for when it was first asked for. A session remembers it after the topic has gone. */
  readonly knownAs?: string | undefined;
  readonly partition: number;
  readonly currentLeaderEpoch: number;
  readonly maxBytes: number;
}

/** Who is fetching. */
export interface Reader {
  readonly isolation: 'read_committed' | 'read_uncommitted';
  /** Negative for a consumer. A request in a follower's name reads to the log's end, and changes nothing. */
  readonly replicaId: number;
  /** `undefined` in versions that cannot fetch from a follower. */
  readonly rack: string | undefined;
}

export interface PartitionRead {
  readonly fetch: PartitionFetch;
  readonly replica?: Replica;
  readonly errorCode: number;
  readonly highWatermark: number;
  readonly lastStableOffset: number;
  readonly logStartOffset: number;
  readonly records: Records;
  readonly sizeInBytes: number;
  /** What counts towards a fetch's minimum. It may be more than was read, as a read stops at its segment's end. */
  readonly availableBytes: number;
  readonly abortedTransactions: readonly { producerId: number; firstOffset: number }[] | null;
  readonly divergingEpoch?: EpochEnd;
  readonly preferredReadReplica?: number;
  /** It has an error, a divergence or a redirection, which the client must hear without waiting for records. */
  readonly urgent: boolean;
}

const NO_RECORDS = { records: [], sizeInBytes: 0, availableBytes: 0, abortedTransactions: null };

export function readPartition(
  node: ReplicaHost,
  reader: Reader,
  fetch: PartitionFetch,
  budget: { maxBytes: number; atLeastOneBatch: boolean },
): PartitionRead {
  const replica = findReplica(node, reader, fetch);
  if (typeof replica === 'number') return failed(fetch, replica);
  const { log } = replica;
  const { highWatermark, lastStableOffset, logStartOffset } = log;
  const found = { fetch, replica, errorCode: Errors.NONE, highWatermark, lastStableOffset, logStartOffset };

  const preferredReadReplica =
    reader.replicaId < 0 ? nearestFollower(replica, reader.rack, fetch.fetchOffset) : undefined;
  if (preferredReadReplica !== undefined) return { ...found, ...NO_RECORDS, preferredReadReplica, urgent: true };
  const verdict = comparePosition(log, fetch);
  if (verdict === 'out of range') return failed(fetch, Errors.OFFSET_OUT_OF_RANGE);
  if (verdict !== 'agrees') return { ...found, ...NO_RECORDS, divergingEpoch: verdict, urgent: true };

  const committedOnly = reader.replicaId < 0 && reader.isolation === 'read_committed';
  const consumersEnd = committedOnly ? lastStableOffset : highWatermark;
  const upTo = reader.replicaId < 0 ? consumersEnd : log.logEndOffset;
  const maxBytes = Math.min(fetch.maxBytes, budget.maxBytes);
  // Kafka stumbles over a negative limit only once there is something to read.
  if (maxBytes < 0 && fetch.fetchOffset < upTo) return failed(fetch, Errors.UNKNOWN_SERVER_ERROR);
  const { records, sizeInBytes } = log.read({
    offset: fetch.fetchOffset,
    upTo,
    maxBytes: Math.max(0, maxBytes),
    atLeastOneBatch: budget.atLeastOneBatch,
  });
  const abortedTransactions = committedOnly ? abortedFor(log, fetch.fetchOffset, sizeInBytes, maxBytes) : null;
  const availableBytes = Math.max(sizeInBytes, Math.min(log.bytesBetween(fetch.fetchOffset, upTo), fetch.maxBytes));
  // Every fetch comes this way, and a spread is many times slower.
  return Object.assign(found, { records, sizeInBytes, availableBytes, abortedTransactions, urgent: false });
}

/** Kafka may list transactions beyond the records that it returns. It has no list where the first batch did not fit. */
function abortedFor(log: Replica['log'], offset: number, sizeInBytes: number, maxBytes: number) {
  if (offset >= log.lastStableOffset) return [];
  if (sizeInBytes === 0 && maxBytes > 0) return null;
  return log.abortedTransactions(offset, log.upperBound(offset, sizeInBytes));
}

function findReplica(node: ReplicaHost, { replicaId, rack }: Reader, fetch: PartitionFetch): Replica | number {
  const topic = fetch.topicId === undefined ? fetch.topic : node.metadata.topicById(fetch.topicId)?.name;
  if (topic === undefined) {
    if (fetch.knownAs === undefined) return Errors.UNKNOWN_TOPIC_ID;
    const hasNamesake = node.metadata.partition(fetch.knownAs, fetch.partition) !== undefined;
    return hasNamesake ? Errors.INCONSISTENT_TOPIC_ID : Errors.UNKNOWN_TOPIC_OR_PARTITION;
  }
  const replica = node.replicas.find(topic, fetch.partition);
  if (typeof replica === 'number') return replica;
  const errorCode = replica.checkAccess(fetch.currentLeaderEpoch, { leaderOnly: replicaId >= 0 || rack === undefined });
  if (errorCode !== Errors.NONE) return errorCode;
  if (replicaId < 0 || (replicaId !== node.id && replica.state.replicas.includes(replicaId))) return replica;
  return fetch.currentLeaderEpoch === -1 ? Errors.NOT_LEADER_OR_FOLLOWER : Errors.UNKNOWN_LEADER_EPOCH;
}

export function failed(fetch: PartitionFetch, errorCode: number): PartitionRead {
  return { fetch, errorCode, highWatermark: -1, lastStableOffset: -1, logStartOffset: -1, ...NO_RECORDS, urgent: true };
}
