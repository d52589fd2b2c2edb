import { Errors } from '../../protocol/error-codes.js';
import type { Marker } from '../../protocol/records/marker.js';
import {
  type Coordinator,
  type CoordinatorHost,
  OFFSETS_TOPIC,
  type StatePartition,
  statePartitionFor,
  type TopicView,
  type TransactionalWrite,
} from '../coordinator-host.js';
import { checkConsumerGroupSettings } from './consumer/settings.js';
import { asCoordinatorError, attempt, GroupError } from './group-error.js';
import { deleteOffsetsOfTopics } from './offsets/delete.js';
import { Shard } from './shard.js';
import { forgetDeletedTopics } from './share/deleted-topics.js';
import { expireMetadata } from './streams/metadata.js';

/** A partition that this broker leads. It has no shard until it holds records or is asked something. */
interface Lead {
  partition: StatePartition;
  loadedAt?: number;
  shard?: Shard;
}

/** Finds the shard of a group, and runs operations on it. What they do is in the folder of each kind of group. */
export class GroupCoordinator implements Coordinator {
  readonly topic = OFFSETS_TOPIC;
  private readonly leads = new Map<number, Lead>();

  constructor(private readonly host: CoordinatorHost) {
    checkConsumerGroupSettings(host.config);
  }

  elected(partition: StatePartition): void {
    const current = this.leads.get(partition.partition);
    if (current) {
      current.partition = partition;
      if (current.shard) current.shard.partition = partition;
      return;
    }
    const lead: Lead = { partition };
    this.leads.set(partition.partition, lead);
    const { brokerId: broker, steps } = this.host;
    steps.pass({ name: 'coordinator-load', broker, topic: this.topic, partition: partition.partition }, () => {
      if (this.leads.get(partition.partition) !== lead) return;
      lead.loadedAt = this.host.clock.now();
      const [firstBatch] = lead.partition.batches();
      if (firstBatch) lead.shard = new Shard(this.host, lead.partition, lead.loadedAt);
    });
  }

  resigned(partition: number): void {
    const lead = this.leads.get(partition);
    this.leads.delete(partition);
    lead?.shard?.unload();
  }

  topicsChanged(changed: readonly TopicView[], deleted: readonly TopicView[]): void {
    for (const { shard } of this.leads.values()) {
      if (!shard) continue;
      expireMetadata(shard, [...changed, ...deleted]);
      if (deleted.length === 0) continue;
      deleteOffsetsOfTopics(shard, deleted);
      forgetDeletedTopics(shard, deleted);
    }
  }

  markerAppended(partition: number, marker: Marker, offset: number): void {
    this.leads.get(partition)?.shard?.markerAppended(marker, offset);
  }

  /** Runs an operation that writes nothing. */
  read<T>(groupId: string, operation: (shard: Shard) => T): T | GroupError {
    return attempt(() => operation(this.shardOf(groupId)));
  }

  /** Reads every shard that is in use. */
  readAll<T>(operation: (shard: Shard) => T[]): T[] | GroupError {
    const leads = [...this.leads.values()];
    if (leads.some(({ loadedAt }) => loadedAt === undefined))
      return new GroupError(Errors.COORDINATOR_LOAD_IN_PROGRESS);
    return leads.flatMap(({ shard }) => (shard ? operation(shard) : []));
  }

  /**
   * Runs an operation that may write. A refusal is told at once. A result may rest on any earlier write, so it waits
   * until all of them are replicated, even if it wrote nothing itself.
   */
  write<T>(groupId: string, operation: (shard: Shard) => T, done: (outcome: T | GroupError) => void): void {
    const outcome = this.read(groupId, (shard) => ({ shard, result: operation(shard) }));
    if (outcome instanceof GroupError) done(outcome);
    else outcome.shard.whenReplicated((code) => done(code === Errors.NONE ? outcome.result : new GroupError(code)));
  }

  /** As `write`, once the producer's transaction is known to include the group's partition. */
  writeInTransaction<T>(
    groupId: string,
    transaction: Omit<TransactionalWrite, 'topic' | 'partition'>,
    operation: (shard: Shard) => T,
    done: (outcome: T | GroupError) => void,
  ): void {
    this.host.verifyTransaction({ ...transaction, topic: this.topic, partition: this.partitionOf(groupId) }, (code) => {
      if (code === Errors.NONE) this.write(groupId, operation, done);
      else done(new GroupError(asCoordinatorError(code)));
    });
  }

  private partitionOf(groupId: string): number {
    return statePartitionFor(groupId, this.host.topic(this.topic)?.partitionCount ?? 1);
  }

  private shardOf(groupId: string): Shard {
    const lead = this.leads.get(this.partitionOf(groupId));
    if (!lead) throw new GroupError(Errors.NOT_COORDINATOR);
    if (lead.loadedAt === undefined) throw new GroupError(Errors.COORDINATOR_LOAD_IN_PROGRESS);
    lead.shard ??= new Shard(this.host, lead.partition, lead.loadedAt);
    return lead.shard;
  }
}
