import type { Clock, Owner } from '../../../base/clock.js';
import { Errors } from '../../protocol/error-codes.js';
import type { RecordBatch } from '../../protocol/records/record-batch.js';
import type { GroupConfig } from '../config/group-config.js';
import { attempt, GroupError } from '../groups/group-error.js';
import type { Signal } from '../signal.js';
import { type Acknowledgement, AcknowledgeType, resolve } from './acknowledgements.js';
import { type Appetite, choose } from './acquire.js';
import { batchOf, InFlight, type InFlightRecord, type Lock, setLock } from './in-flight.js';
import { Delivery, isComplete, joinNeighbours, type StateBatch } from './state/state-batches.js';
import type { ShareState } from './state/state-records.js';
import type { StateWrite } from './state/state-shard.js';

export interface Member {
  readonly memberId: string;
  readonly owner: Owner;
}

/** What a share partition needs of the broker that leads it. */
export interface SharePartitionHost {
  readonly clock: Clock;
  readonly groupConfig: GroupConfig;
  /** The log, or what can be acquired from it, changed. */
  readonly changed: Signal;
  write(write: Omit<StateWrite, 'leaderEpoch'>, owner: Owner, done: (refusal?: GroupError) => void): void;
}

/**
 * One group's deliveries from one partition, on its leader. Acquisitions live in memory alone. Every other change is
 * written to the share coordinator.
 */
export class SharePartition {
  readonly inFlight: InFlight;
  private readonly stateEpoch: number;

  constructor(
    private readonly lead: SharePartitionHost,
    { startOffset, stateBatches, stateEpoch }: ShareState,
  ) {
    this.inFlight = new InFlight(startOffset, stateBatches);
    this.stateEpoch = stateEpoch;
  }

  get canAcquire(): boolean {
    const { nextFetchOffset, endOffset, records } = this.inFlight;
    return nextFetchOffset < endOffset || records.length < this.config.get('share.partition.max.record.locks');
  }

  /** Locks records of the batches, which were read from the next fetch offset. What was `aborted` is archived instead. */
  acquire(
    member: Member,
    appetite: Appetite,
    batches: readonly RecordBatch[],
    aborted: readonly RecordBatch[],
  ): StateBatch[] {
    const { inFlight, config } = this;
    const limits = {
      maxRecordLocks: config.get('share.partition.max.record.locks'),
      maxDeliveries: config.get('share.delivery.count.limit'),
    };
    inFlight.skipTo(batches[0]?.baseOffset ?? 0);
    const spans = choose(inFlight, batches, appetite, limits);
    const unwanted = new Set(
      aborted.flatMap(({ baseOffset, lastOffset }) => inFlight.within({ firstOffset: baseOffset, lastOffset })),
    );
    for (const record of spans.flat()) {
      record.deliveryState = unwanted.has(record) ? Delivery.archived : Delivery.acquired;
      record.deliveryCount++;
    }
    const acquired = spans.map((records) => records.filter((record) => !unwanted.has(record)));
    this.lock(member, acquired.flat());
    inFlight.dropCompleted();
    return acquired.flatMap((records) => joinNeighbours(records.map(batchOf)));
  }

  /** All of them take effect, or none. */
  acknowledge(
    member: Member,
    acknowledgements: readonly Acknowledgement[],
    done: (refusal?: GroupError) => void,
  ): void {
    const types = attempt(() => resolve(this.inFlight, member.memberId, acknowledgements));
    if (types instanceof GroupError) {
      done(types);
      return;
    }
    const renewed = [...types.keys()].filter((record) => types.get(record) === AcknowledgeType.renew);
    if (renewed.length > 0 && !this.config.get('share.renew.acknowledge.enable')) {
      done(new GroupError(Errors.INVALID_RECORD_STATE, 'This group may not renew its locks.'));
      return;
    }
    this.lock(member, renewed);
    for (const record of renewed) types.delete(record);
    this.settle(types, member.owner, done);
  }

  /** Releases whatever the member holds. */
  releaseAll({ memberId, owner }: Member): void {
    const held = this.inFlight.records.filter((record) => record.lock?.memberId === memberId && !record.isBeingWritten);
    this.settle(new Map(held.map((record) => [record, AcknowledgeType.release])), owner, () => {});
  }

  dropLocks(): void {
    for (const record of this.inFlight.records) setLock(record, undefined);
  }

  private settle(types: ReadonlyMap<InFlightRecord, number>, owner: Owner, done: (refusal?: GroupError) => void): void {
    if (types.size === 0) {
      done();
      return;
    }
    for (const [record, type] of types) {
      const finalState = type === AcknowledgeType.accept ? Delivery.acknowledged : Delivery.archived;
      record.deliveryState = type === AcknowledgeType.release ? this.releasedState(record) : finalState;
      record.isBeingWritten = true;
    }
    this.write([...types.keys()], owner, (refusal) => {
      for (const record of types.keys()) {
        record.isBeingWritten = false;
        const isStillLocked = record.lock?.hasExpired === false;
        if (refusal) record.deliveryState = isStillLocked ? Delivery.acquired : this.releasedState(record);
        if (!refusal || !isStillLocked) setLock(record, undefined);
      }
      this.changed();
      done(refusal);
    });
  }

  private lock({ memberId, owner }: Member, records: readonly InFlightRecord[]): void {
    if (records.length === 0) return;
    const delayMs = this.config.get('share.record.lock.duration.ms');
    const timer = this.lead.clock.deadline({ kind: 'timeout', delayMs, owners: () => [owner] }, () =>
      this.expire(lock, owner),
    );
    const lock: Lock = { memberId, timer, records: new Set(), hasExpired: false };
    for (const record of records) setLock(record, lock);
  }

  /** Unlike a release, this is not undone if its write fails. */
  private expire(lock: Lock, owner: Owner): void {
    lock.hasExpired = true;
    const records = [...lock.records].filter(({ isBeingWritten }) => !isBeingWritten);
    if (records.length === 0) return;
    for (const record of records) {
      record.deliveryState = this.releasedState(record);
      setLock(record, undefined);
    }
    this.write(records, owner, () => this.changed());
    this.lead.changed.raise();
  }

  private releasedState({ deliveryCount }: InFlightRecord): number {
    return deliveryCount < this.config.get('share.delivery.count.limit') ? Delivery.available : Delivery.archived;
  }

  /** The start moves only after a write has succeeded, so the one that is stored is always a write behind. */
  private write(records: readonly InFlightRecord[], owner: Owner, done: (refusal?: GroupError) => void): void {
    const write = {
      stateEpoch: this.stateEpoch,
      startOffset: this.inFlight.startOffset,
      deliveryCompleteCount: this.inFlight.records.filter(isComplete).length,
      stateBatches: joinNeighbours(records.map(batchOf)),
    };
    this.lead.write(write, owner, done);
  }

  private changed(): void {
    this.inFlight.dropCompleted();
    this.lead.changed.raise();
  }

  private get config(): GroupConfig {
    return this.lead.groupConfig;
  }
}
