import type { Owner } from '../../base/clock.js';
import type { Marker } from '../protocol/records/marker.js';
import type { RecordBatch } from '../protocol/records/record-batch.js';
import type { Uuid } from '../protocol/tables.js';
import type { BrokerConfig } from './config/broker-config.js';
import type { GroupConfig } from './config/group-config.js';
import type { Environment } from './environment.js';
import type { Authorizer } from './security/acl/authorizer.js';

export interface TopicPartition {
  readonly topic: string;
  readonly partition: number;
}

/** What a coordinator may know of a topic, as far as its broker has heard. */
export interface TopicView {
  readonly name: string;
  readonly id: Uuid;
  readonly partitionCount: number;
}

export interface AppendOutcome {
  readonly errorCode: number;
  readonly baseOffset: number;
}

/** A partition of an internal topic, for as long as this broker leads it in one epoch. */
export interface StatePartition extends TopicPartition {
  readonly leaderEpoch: number;
  readonly highWatermark: number;
  /**
   * Waits for the high watermark to reach the log's present end. If it is there, `settled` gets NONE before this
   * returns; otherwise it is told later what `append` would tell.
   */
  whenReplicated(timeoutMs: number, settled: (errorCode: number) => void): void;
  /** The whole local log, up to its end: what a new coordinator replays. */
  batches(): Iterable<RecordBatch>;
  /** Moves the log's start, as DeleteRecords would. Nobody waits for the followers. */
  deleteBefore(offset: number): void;
  /**
   * Appends with acks=all, as a coordinator: no sequences are checked. The return value is the local append's. If that
   * succeeded, `settled` follows later, never before this returns: NONE once the high watermark has passed the batch,
   * or what a producer would be told (REQUEST_TIMED_OUT, NOT_LEADER_OR_FOLLOWER, NOT_ENOUGH_REPLICAS_AFTER_APPEND).
   */
  append(batch: RecordBatch, timeoutMs: number, settled: (errorCode: number) => void): AppendOutcome;
}

/** A marker as one broker sends it to another. */
export interface MarkerWrite extends Marker, TopicPartition {
  readonly transactionVersion: number;
}

/** A producer's write to a partition, which must belong to its ongoing transaction. */
export interface TransactionalWrite extends TopicPartition {
  readonly transactionalId: string;
  readonly producerId: number;
  readonly producerEpoch: number;
  /** Under version 2 of the protocol the write adds the partition. Before it, the client must have done so. */
  readonly addsPartition: boolean;
  readonly owner: Owner;
}

/** One run of a broker, as its coordinators see it. When the broker dies, so do this clock's timers and every callback. */
export interface CoordinatorHost extends Environment {
  readonly brokerId: number;
  readonly config: BrokerConfig;
  authorizer(): Authorizer | undefined;
  groupConfig(groupId: string): GroupConfig;
  featureLevel(feature: string): number;
  topic(name: string): TopicView | undefined;
  topicById(id: Uuid): TopicView | undefined;
  topics(): Iterable<TopicView>;
  /** An id that no producer of this cluster has had, or `undefined` while a new block cannot be had from the controller. */
  nextProducerId(): number | undefined;
  /**
   * Sends a marker to the partition's leader, whose `writeMarker` appends it. While the leader cannot be reached, or
   * answers with a retriable error, this tries again whenever that may have changed. `done` gets NONE or a final error.
   * As in Kafka, a partition that is gone or has no leader is skipped with NONE. Returns a function that gives up.
   */
  sendMarker(marker: MarkerWrite, done: (errorCode: number) => void): () => void;
  /**
   * Asks the write's transaction coordinator, wherever it is, through its `admit`, and if that agrees, lets the local
   * log take the producer's transactional batches. `done` gets the error as Kafka's partition leader would see it.
   */
  verifyTransaction(write: TransactionalWrite, done: (errorCode: number) => void): void;
}

/** What a broker tells each of its coordinators. */
export interface Coordinator {
  /** The internal topic that holds its state. */
  readonly topic: string;
  /** This broker leads the partition, newly or in a new epoch. */
  elected(partition: StatePartition): void;
  resigned(partition: number): void;
  /** Topics were created, grown or deleted. The host already shows the new state. */
  topicsChanged?(changed: readonly TopicView[], deleted: readonly TopicView[]): void;
  /** A marker was appended to one of its partitions, at `offset`, by the transaction coordinator. */
  markerAppended?(partition: number, marker: Marker, offset: number): void;
}

export const OFFSETS_TOPIC = '__consumer_offsets';
export const SHARE_STATE_TOPIC = '__share_group_state';
export const TRANSACTION_STATE_TOPIC = '__transaction_state';

/** The partition of an internal topic that holds a group's or a transactional id's state: Java's string hash. */
export function statePartitionFor(key: string, partitionCount: number): number {
  let hash = 0;
  for (let index = 0; index < key.length; index++) hash = (Math.imul(hash, 31) + key.charCodeAt(index)) | 0;
  return (hash === -(2 ** 31) ? 0 : Math.abs(hash)) % partitionCount;
}
