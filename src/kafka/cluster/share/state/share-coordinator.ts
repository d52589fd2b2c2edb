import { Errors } from '../../../protocol/error-codes.js';
import {
  type Coordinator,
  type CoordinatorHost,
  SHARE_STATE_TOPIC,
  type StatePartition,
  statePartitionFor,
  type TopicView,
} from '../../coordinator-host.js';
import { attempt, GroupError } from '../../groups/group-error.js';
import { coordinatorKey, type ShareKey } from './state-records.js';
import { StateShard } from './state-shard.js';

/** Keeps for partition leaders what each share group has been delivered, so that it outlives them. */
export class ShareCoordinator implements Coordinator {
  readonly topic = SHARE_STATE_TOPIC;
  /** One that is still loading has no shard. */
  private readonly leads = new Map<number, { partition: StatePartition; shard?: StateShard }>();

  constructor(private readonly host: CoordinatorHost) {}

  elected(partition: StatePartition): void {
    const current = this.leads.get(partition.partition);
    if (current) {
      current.partition = partition;
      if (current.shard) current.shard.partition = partition;
      return;
    }
    const lead: { partition: StatePartition; shard?: StateShard } = { partition };
    this.leads.set(partition.partition, lead);
    const { brokerId: broker, steps } = this.host;
    steps.pass({ name: 'coordinator-load', broker, topic: this.topic, partition: partition.partition }, () => {
      lead.shard = new StateShard(this.host, lead.partition);
    });
  }

  resigned(partition: number): void {
    this.leads.get(partition)?.shard?.unload();
    this.leads.delete(partition);
  }

  topicsChanged(_changed: readonly TopicView[], deleted: readonly TopicView[]): void {
    if (deleted.length > 0) for (const { shard } of this.leads.values()) shard?.deleteTopics(deleted);
  }

  /** A refusal is told at once. A result may rest on any earlier write, so it waits until all are replicated. */
  run<T>(key: ShareKey, operation: (shard: StateShard) => T, done: (outcome: T | GroupError) => void): void {
    const lead = this.leads.get(
      statePartitionFor(coordinatorKey(key), this.host.topic(this.topic)?.partitionCount ?? 1),
    );
    const shard = lead?.shard;
    if (!shard) {
      done(new GroupError(lead ? Errors.COORDINATOR_LOAD_IN_PROGRESS : Errors.NOT_COORDINATOR));
      return;
    }
    const outcome = attempt(() => operation(shard));
    if (outcome instanceof GroupError) done(outcome);
    else shard.whenReplicated((errorCode) => done(errorCode === Errors.NONE ? outcome : new GroupError(errorCode)));
  }
}
