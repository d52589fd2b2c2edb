import { Errors } from '../../protocol/error-codes.js';
import { buildBatch } from '../../protocol/records/build-batch.js';
import type { Marker } from '../../protocol/records/marker.js';
import type { CoordinatorHost, StatePartition } from '../coordinator-host.js';
import { Deadlines } from './deadlines.js';
import type { EvictingKind } from './duties.js';
import { EVICTIONS } from './evictions.js';
import type { Group, StateRecord } from './group.js';
import { asCoordinatorError, errorCodeOf, GroupError } from './group-error.js';
import { Expiry } from './offsets/expiry.js';
import type { OffsetStore } from './offsets/offset-store.js';
import { replay, type ShardState } from './replay.js';

export interface Producer {
  readonly producerId: number;
  readonly producerEpoch: number;
}

/** The groups of one partition of `__consumer_offsets`, on the broker that leads it. */
export class Shard implements ShardState {
  /** These two include what is written but not yet replicated. */
  readonly groups: Map<string, Group>;
  readonly offsets: OffsetStore;
  readonly deadlines: Deadlines;
  readonly expiry: Expiry;
  private lastWrittenOffset: number;
  private lagging: { highWatermark: number; state: ShardState } | undefined;
  private unloaded = false;

  constructor(
    readonly host: CoordinatorHost,
    /** Replaced when the same broker leads on in a new epoch. */
    public partition: StatePartition,
    loadedAt: number,
  ) {
    const batches = [...partition.batches()];
    ({ groups: this.groups, offsets: this.offsets } = replay(batches));
    this.lastWrittenOffset = batches.at(-1)?.lastOffset ?? -1;
    this.deadlines = new Deadlines(host);
    this.expiry = new Expiry(this, loadedAt);
    for (const group of this.groups.values()) {
      group.resume(this);
      this.expiry.review(group.id);
    }
  }

  /** Writes one batch to the local log and returns its offset, or throws. With a producer, it is part of a transaction. */
  append(records: readonly StateRecord[], producer?: Producer): number {
    if (records.length === 0) return this.lastWrittenOffset + 1;
    const timestamp = this.host.clock.now();
    const batch = buildBatch(
      records.map((record) => ({ ...record, timestamp })),
      { baseSequence: 0, ...producer, transactional: producer !== undefined },
    );
    const { errorCode, baseOffset } = this.partition.append(batch, this.writeTimeoutMs, () => {});
    if (errorCode !== Errors.NONE) throw new GroupError(asCoordinatorError(errorCode));
    this.lastWrittenOffset = baseOffset + records.length - 1;
    return baseOffset;
  }

  /** Calls `done` once everything written so far is replicated, which may be at once, or with why it was not. */
  whenReplicated(done: (errorCode: number) => void): void {
    this.partition.whenReplicated(this.writeTimeoutMs, (errorCode) =>
      done(this.unloaded ? Errors.NOT_COORDINATOR : asCoordinatorError(errorCode)),
    );
  }

  /** Appends and waits. Either one's failure goes to `done`. */
  store(records: readonly StateRecord[], done: (errorCode: number) => void): void {
    const errorCode = errorCodeOf(() => this.append(records));
    if (errorCode === Errors.NONE) this.whenReplicated(done);
    else done(errorCode);
  }

  /** The state without the writes that a failover could still undo. It is only for reading. */
  replicated(): ShardState {
    const { highWatermark } = this.partition;
    if (highWatermark > this.lastWrittenOffset) return this;
    if (this.lagging?.highWatermark !== highWatermark) {
      this.lagging = { highWatermark, state: replay(this.partition.batches(), highWatermark) };
    }
    return this.lagging.state;
  }

  markerAppended(marker: Marker, offset: number): void {
    this.lastWrittenOffset = offset;
    for (const groupId of this.offsets.endTransaction(marker)) this.expiry.review(groupId);
  }

  /** Tells the history that a group has entered a state. */
  announce(group: Group, reason?: string): void {
    const { id, state, generation } = group;
    const members = [...group.members.keys()];
    this.host.emit({ type: 'group', group: id, state, generation, members, ...(reason && { reason }) });
    this.expiry.review(id);
  }

  /** Puts in a group whose records have been written. One of another kind makes way, with its timers. */
  install(group: Group): void {
    const previous = this.groups.get(group.id);
    this.groups.set(group.id, group);
    if (!previous || previous.type === group.type) return;
    this.deadlines.cancelGroup(group.id);
    previous.dismissWaiting?.(Errors.REBALANCE_IN_PROGRESS);
  }

  /** Removes a group whose tombstones have been written. */
  drop({ id, generation }: Group, reason: string): void {
    this.groups.delete(id);
    this.deadlines.cancelGroup(id);
    this.expiry.review(id);
    this.host.emit({ type: 'group', group: id, state: 'Dead', generation, members: [], reason });
  }

  /** Removes a member whose time has run out, or throws. */
  evict(kind: EvictingKind, groupId: string, memberId: string, reason: string): void {
    EVICTIONS[kind](this, groupId, memberId, reason);
  }

  /** Whether this is still the object that stands for its group, which a callback must ask before it acts. */
  holds(group: Group): boolean {
    return !this.unloaded && this.groups.get(group.id) === group;
  }

  unload(): void {
    this.unloaded = true;
    this.expiry.stop();
    for (const group of this.groups.values()) {
      this.deadlines.cancelGroup(group.id);
      group.dismissWaiting?.(Errors.NOT_COORDINATOR);
    }
  }

  private get writeTimeoutMs(): number {
    return this.host.config.get('offsets.commit.timeout.ms');
  }
}
