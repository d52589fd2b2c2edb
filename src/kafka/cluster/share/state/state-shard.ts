import { Errors } from '../../../protocol/error-codes.js';
import { buildBatch } from '../../../protocol/records/build-batch.js';
import type { CoordinatorHost, StatePartition, TopicView } from '../../coordinator-host.js';
import type { StateRecord } from '../../groups/group.js';
import { asCoordinatorError, attempt, GroupError } from '../../groups/group-error.js';
import { Pruning } from './pruning.js';
import { combine } from './state-batches.js';
import {
  coordinatorKey,
  replayShareState,
  type ShareKey,
  type ShareState,
  type ShareUpdate,
  type StoredState,
  snapshotRecord,
  UNSET,
  updated,
  updateRecord,
} from './state-records.js';

/** What a partition's leader writes. Either epoch, if it is out of date, gets the write refused. */
export type StateWrite = Omit<ShareUpdate, 'snapshotEpoch'> & { readonly stateEpoch: number };

type Epochs = Pick<ShareState, 'leaderEpoch' | 'stateEpoch'>;

/** The share state in one partition of `__share_group_state`, on the broker that leads it. Refusals are thrown. */
export class StateShard {
  readonly states = new Map<string, StoredState>();
  /** The epochs of states that were initialized anew. They go on fencing, though the new state may have lower ones. */
  private readonly formerEpochs = new Map<string, Epochs>();
  private readonly pruning: Pruning;

  constructor(
    private readonly host: CoordinatorHost,
    /** Replaced when the same broker leads on in a new epoch. */
    public partition: StatePartition,
  ) {
    this.pruning = new Pruning(host, this);
    for (const batch of partition.batches()) for (const record of batch.records()) this.replay(record, record.offset);
  }

  unload(): void {
    this.pruning.stop();
  }

  find(key: ShareKey): ShareState | undefined {
    return this.states.get(coordinatorKey(key))?.state;
  }

  /** Starts afresh, forgetting what was delivered. */
  initialize(key: ShareKey, stateEpoch: number, startOffset: number): void {
    const before = this.find(key);
    const highest = this.highestEpochs(key);
    if (isBehind(stateEpoch, highest.stateEpoch)) throw new GroupError(Errors.FENCED_STATE_EPOCH);
    this.requirePartition(key);
    if (before) this.formerEpochs.set(coordinatorKey(key), highest);
    const now = this.host.clock.now();
    const state = {
      snapshotEpoch: before ? before.snapshotEpoch + 1 : 0,
      stateEpoch,
      leaderEpoch: 0,
      startOffset,
      deliveryCompleteCount: startOffset === UNSET ? UNSET : 0,
      createTimestamp: now,
      writeTimestamp: now,
      stateBatches: [],
    };
    this.snapshot(key, state);
  }

  /** Reads for a new leader, whose epoch fences the writes of earlier ones. */
  takeOver(key: ShareKey, leaderEpoch: number): ShareState {
    const { state } = this.requireState(key, leaderEpoch);
    if (leaderEpoch > this.highestEpochs(key).leaderEpoch) {
      this.write(key, { ...state, leaderEpoch, stateEpoch: UNSET, stateBatches: [] }, leaderEpoch);
    }
    return state;
  }

  write(key: ShareKey, write: StateWrite, newLeaderEpoch?: number): void {
    const { state, updatesSinceSnapshot } = this.requireState(key, write.leaderEpoch);
    if (isBehind(write.stateEpoch, this.highestEpochs(key).stateEpoch)) throw new GroupError(Errors.FENCED_STATE_EPOCH);
    const update = {
      snapshotEpoch: state.snapshotEpoch,
      leaderEpoch: newLeaderEpoch ?? state.leaderEpoch,
      startOffset: write.startOffset,
      deliveryCompleteCount: write.deliveryCompleteCount,
      stateBatches: combine(write.stateBatches, write.startOffset),
    };
    if (updatesSinceSnapshot < this.host.config.get('share.coordinator.snapshot.update.records.per.snapshot')) {
      this.append(updateRecord(key, update));
      return;
    }
    const now = this.host.clock.now();
    const renewed = { snapshotEpoch: state.snapshotEpoch + 1, createTimestamp: now, writeTimestamp: now };
    this.snapshot(key, { ...updated(state, update), ...renewed });
  }

  snapshot(key: ShareKey, state: ShareState): void {
    this.append(snapshotRecord(key, state));
  }

  delete(key: ShareKey): void {
    if (this.find(key)) this.append(snapshotRecord(key, undefined));
    this.formerEpochs.delete(coordinatorKey(key));
  }

  /** Kafka does not try again either where this cannot be written. */
  deleteTopics(topics: readonly TopicView[]): void {
    for (const { key } of [...this.states.values()]) {
      if (topics.some(({ id }) => id === key.topicId)) attempt(() => this.delete(key));
    }
  }

  whenReplicated(done: (errorCode: number) => void): void {
    this.partition.whenReplicated(this.writeTimeoutMs, (errorCode) => done(asCoordinatorError(errorCode)));
  }

  private highestEpochs(key: ShareKey): Epochs {
    const known = [this.find(key), this.formerEpochs.get(coordinatorKey(key))];
    const highest = (epoch: keyof Epochs) => Math.max(...known.map((epochs) => epochs?.[epoch] ?? UNSET));
    return { leaderEpoch: highest('leaderEpoch'), stateEpoch: highest('stateEpoch') };
  }

  private requireState(key: ShareKey, leaderEpoch: number): StoredState {
    const stored = this.states.get(coordinatorKey(key));
    if (!stored) throw new GroupError(Errors.INVALID_REQUEST);
    if (isBehind(leaderEpoch, this.highestEpochs(key).leaderEpoch)) throw new GroupError(Errors.FENCED_LEADER_EPOCH);
    this.requirePartition(key);
    return stored;
  }

  private requirePartition({ topicId, partition }: ShareKey): void {
    if (partition < 0) throw new GroupError(Errors.INVALID_REQUEST);
    const partitionCount = this.host.topicById(topicId)?.partitionCount ?? 0;
    if (partition >= partitionCount) throw new GroupError(Errors.UNKNOWN_TOPIC_OR_PARTITION);
  }

  private append(record: StateRecord): void {
    const batch = buildBatch([{ ...record, timestamp: this.host.clock.now() }], { baseSequence: 0 });
    const { errorCode, baseOffset } = this.partition.append(batch, this.writeTimeoutMs, () => {});
    if (errorCode !== Errors.NONE) throw new GroupError(asCoordinatorError(errorCode));
    this.replay(record, baseOffset);
  }

  private replay(record: Parameters<typeof replayShareState>[1], offset: number): void {
    const snapshotted = replayShareState(this.states, record);
    if (snapshotted !== undefined) this.pruning.noteSnapshot(snapshotted, offset);
  }

  private get writeTimeoutMs(): number {
    return this.host.config.get('share.coordinator.write.timeout.ms');
  }
}

/** An epoch of -1 is never fenced. */
function isBehind(epoch: number, highest: number): boolean {
  return epoch !== UNSET && epoch < highest;
}
