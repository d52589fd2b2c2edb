import { Errors } from '../protocol/error-codes.js';
import type { RecordBatch } from '../protocol/records/record-batch.js';
import type { Uuid } from '../protocol/tables.js';
import type { TopicImage } from './controller/metadata-image.js';
import type { AppendOutcome, StatePartition } from './coordinator-host.js';
import { awaitAcknowledgement } from './replication/acknowledgement.js';
import { appendAsCoordinator } from './replication/coordinator-append.js';
import { deleteRecordsBefore } from './replication/delete-records.js';
import type { Replica } from './replication/replica.js';
import type { ReplicaHost } from './replication/replica-host.js';

/** A coordinator's way to a partition of its topic. */
export class LedPartition implements StatePartition {
  readonly topic: string;
  private readonly topicId: Uuid;

  /** `epochs` has the epoch in which the broker leads each partition now. */
  constructor(
    private readonly node: ReplicaHost,
    private readonly epochs: ReadonlyMap<number, number>,
    { name, id }: TopicImage,
    readonly partition: number,
    readonly leaderEpoch: number,
  ) {
    this.topic = name;
    this.topicId = id;
  }

  get highWatermark(): number {
    return this.node.replicas.storedLog(this.topicId, this.partition)?.highWatermark ?? 0;
  }

  whenReplicated(timeoutMs: number, settled: (errorCode: number) => void): void {
    const replica = this.replica();
    if (!replica?.leadership) settled(Errors.NOT_LEADER_OR_FOLLOWER);
    else if (replica.log.highWatermark === replica.log.logEndOffset) settled(Errors.NONE);
    else {
      const write = { replica, leadership: replica.leadership, endOffset: replica.log.logEndOffset };
      awaitAcknowledgement(write, (expire) => this.node.clock.after(timeoutMs, expire), settled);
    }
  }

  batches(): Iterable<RecordBatch> {
    const log = this.node.replicas.storedLog(this.topicId, this.partition);
    return log?.batchesFrom(log.logStartOffset) ?? [];
  }

  deleteBefore(offset: number): void {
    const replica = this.replica();
    if (!replica) return;
    deleteRecordsBefore(
      replica,
      offset,
      (giveUp) => this.node.clock.after(0, giveUp),
      () => {},
    );
  }

  append(batch: RecordBatch, timeoutMs: number, settled: (errorCode: number) => void): AppendOutcome {
    if (!this.isStillLed) return { errorCode: Errors.NOT_LEADER_OR_FOLLOWER, baseOffset: -1 };
    return appendAsCoordinator(this.node, { topic: this.topic, partition: this.partition, batch, timeoutMs }, settled);
  }

  private get isStillLed(): boolean {
    return this.epochs.get(this.partition) === this.leaderEpoch;
  }

  private replica(): Replica | undefined {
    return this.isStillLed ? this.node.replicas.findById(this.topicId, this.partition) : undefined;
  }
}
