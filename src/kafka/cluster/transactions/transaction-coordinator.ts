import type { Owner } from '../../../base/clock.js';
import { Errors } from '../../protocol/error-codes.js';
import {
  type Coordinator,
  type CoordinatorHost,
  type StatePartition,
  statePartitionFor,
  type TopicPartition,
  TRANSACTION_STATE_TOPIC,
  type TransactionalWrite,
} from '../coordinator-host.js';
import { type EndRequest, judgeEnd } from './end-rules.js';
import { judgeInit } from './init-rules.js';
import {
  isPrepared,
  NO_PRODUCER,
  type Producer,
  producerAfter,
  TRANSACTIONS_V2,
  type TransactionMetadata,
  transition,
} from './metadata.js';
import { includesPartition, withPartitions } from './partitions.js';
import { PeriodicCheck } from './periodic-check.js';
import { StateShard } from './state-shard.js';
import type { Done, Store, TransactionalId } from './transactional-id.js';

export interface TransactionalProducer extends Producer {
  readonly transactionalId: string;
  readonly owner: Owner;
}

export interface InitRequest {
  /** `null` for a producer that is only idempotent. */
  readonly transactionalId: string | null;
  readonly timeoutMs: number;
  /** What the producer has now, if it wants to go on under a new epoch. */
  readonly claimed: Producer | undefined;
  readonly owner: Owner;
}

export type Answer = (errorCode: number, producer: Producer) => void;

/** One broker's share of the transactional ids. Errors are those of the newest request versions. */
export class TransactionCoordinator implements Coordinator {
  readonly topic = TRANSACTION_STATE_TOPIC;
  private readonly shards = new Map<number, StateShard>();
  private readonly checks: Store['checks'];

  constructor(private readonly host: CoordinatorHost) {
    const { clock, config } = host;
    this.checks = {
      timeouts: new PeriodicCheck(clock, config.get('transaction.abort.timed.out.transaction.cleanup.interval.ms')),
      expiry: new PeriodicCheck(clock, config.get('transaction.remove.expired.transaction.cleanup.interval.ms')),
    };
  }

  elected(partition: StatePartition): void {
    this.resigned(partition.partition);
    const shard = new StateShard(this.host, this.checks, partition);
    this.shards.set(partition.partition, shard);
    shard.load();
  }

  resigned(partition: number): void {
    this.shards.get(partition)?.close();
    this.shards.delete(partition);
  }

  initProducerId(request: InitRequest, answer: Answer): void {
    const { transactionalId, timeoutMs } = request;
    if (transactionalId === null) {
      const producerId = this.host.nextProducerId();
      if (producerId === undefined) answer(Errors.COORDINATOR_LOAD_IN_PROGRESS, NO_PRODUCER);
      else answer(Errors.NONE, { producerId, producerEpoch: 0 });
      return;
    }
    const id = this.findOrCreate(transactionalId, timeoutMs);
    if (typeof id === 'number') answer(id, NO_PRODUCER);
    else this.reinitialize(id, request, answer);
  }

  addPartitions(
    producer: TransactionalProducer,
    partitions: readonly TopicPartition[],
    transactionVersion: number,
    done: Done,
  ): void {
    const id = this.findIdle(producer);
    if (typeof id === 'number') {
      done(id);
      return;
    }
    id.usedBy(producer.owner);
    const current = id.metadata;
    const all = withPartitions(current.partitions, partitions);
    const isOngoing = current.state === 'Ongoing';
    const now = this.host.clock.now();
    const startedAt = isOngoing ? current.startedAt : now;
    if (isOngoing && all.length === current.partitions.length) done(Errors.NONE);
    else
      id.change(transition(current, now, { state: 'Ongoing', partitions: all, startedAt, transactionVersion }), done);
  }

  /** NONE if the partition is part of the producer's ongoing transaction. */
  verifyPartition(producer: TransactionalProducer, partition: TopicPartition): number {
    const id = this.find(producer.transactionalId);
    if (typeof id === 'number') return id;
    const errorCode = checkProducer(id.metadata, producer);
    if (errorCode !== Errors.NONE) return errorCode;
    if (isPrepared(id.metadata)) return Errors.CONCURRENT_TRANSACTIONS;
    return includesPartition(id.metadata.partitions, partition) ? Errors.NONE : Errors.TRANSACTION_ABORTABLE;
  }

  /** Answers a partition's leader, which has a transactional write in hand. */
  admit(write: TransactionalWrite, done: Done): void {
    if (!this.knows(write)) done(Errors.UNKNOWN_TOPIC_OR_PARTITION);
    else if (write.addsPartition) this.addPartitions(write, [write], TRANSACTIONS_V2, done);
    else done(this.verifyPartition(write, write));
  }

  /** Whether this broker has heard of the partition. */
  knows({ topic, partition }: TopicPartition): boolean {
    return partition >= 0 && partition < (this.host.topic(topic)?.partitionCount ?? 0);
  }

  /** The answer names the producer of the next transaction. */
  endTransaction(request: TransactionalProducer & EndRequest, answer: Answer): void {
    const id = this.find(request.transactionalId);
    if (typeof id === 'number') {
      answer(id, NO_PRODUCER);
      return;
    }
    const done: Done = (errorCode) =>
      answer(errorCode, errorCode === Errors.NONE ? producerAfter(id.metadata) : NO_PRODUCER);
    const verdict = judgeEnd(id.metadata, id.busy, request);
    if (verdict === 'prepare') id.prepare(request.committed, request.transactionVersion, done);
    else done(verdict);
  }

  describe(transactionalId: string): TransactionMetadata | number {
    const id = this.find(transactionalId, Errors.TRANSACTIONAL_ID_NOT_FOUND);
    return typeof id === 'number' ? id : id.metadata;
  }

  /** Every transactional id of this broker, or an error code while that is not known. */
  list(): (TransactionMetadata & { transactionalId: string })[] | number {
    const shards = [...this.shards.values()];
    if (shards.some(({ status }) => status === 'loading')) return Errors.COORDINATOR_LOAD_IN_PROGRESS;
    return shards.flatMap(({ ids }) =>
      Array.from(ids, ([transactionalId, id]) => ({ ...id.metadata, transactionalId })),
    );
  }

  private reinitialize(id: TransactionalId, { claimed, timeoutMs, owner }: InitRequest, answer: Answer): void {
    const refuse: Done = (errorCode) => answer(errorCode, NO_PRODUCER);
    const current = id.metadata;
    const verdict = judgeInit(current, id.busy, claimed, () => this.host.nextProducerId());
    if (typeof verdict === 'number') refuse(verdict);
    else if (verdict === 'fence') {
      id.fence('its transactional id was initialised again', (errorCode) =>
        refuse(errorCode === Errors.NONE ? Errors.CONCURRENT_TRANSACTIONS : errorCode),
      );
    } else {
      id.usedBy(owner);
      const next = transition(current, this.host.clock.now(), { ...verdict, state: 'Empty', timeoutMs, startedAt: -1 });
      id.change(next, (errorCode) => answer(errorCode, errorCode === Errors.NONE ? verdict : NO_PRODUCER));
    }
  }

  /** The producer's transactional id, if it holds it and no change is under way. */
  private findIdle(producer: TransactionalProducer): TransactionalId | number {
    const id = this.find(producer.transactionalId);
    if (typeof id === 'number') return id;
    const errorCode = id.busy ? Errors.CONCURRENT_TRANSACTIONS : checkProducer(id.metadata, producer);
    return errorCode === Errors.NONE ? id : errorCode;
  }

  private findOrCreate(name: string, timeoutMs: number): TransactionalId | number {
    const isAllowed = timeoutMs > 0 && timeoutMs <= this.host.config.get('transaction.max.timeout.ms');
    if (name !== '' && !isAllowed) return Errors.INVALID_TRANSACTION_TIMEOUT;
    const shard = this.shardOf(name);
    if (typeof shard === 'number') return shard;
    return shard.ids.get(name) ?? shard.create(name, timeoutMs) ?? Errors.COORDINATOR_LOAD_IN_PROGRESS;
  }

  private find(name: string, ifUnknown: number = Errors.INVALID_PRODUCER_ID_MAPPING): TransactionalId | number {
    const shard = this.shardOf(name);
    return typeof shard === 'number' ? shard : (shard.ids.get(name) ?? ifUnknown);
  }

  private shardOf(name: string): StateShard | number {
    if (name === '') return Errors.INVALID_REQUEST;
    const topic = this.host.topic(this.topic);
    const shard = topic && this.shards.get(statePartitionFor(name, topic.partitionCount));
    if (!shard) return Errors.NOT_COORDINATOR;
    return shard.status === 'loading' ? Errors.COORDINATOR_LOAD_IN_PROGRESS : shard;
  }
}

function checkProducer(current: Producer, { producerId, producerEpoch }: Producer): number {
  if (producerId !== current.producerId) return Errors.INVALID_PRODUCER_ID_MAPPING;
  return producerEpoch === current.producerEpoch ? Errors.NONE : Errors.PRODUCER_FENCED;
}
