import { Errors } from '../../../protocol/error-codes.js';
import type { CoordinatorHost, StatePartition } from '../../coordinator-host.js';
import { attempt } from '../../groups/group-error.js';
import type { ShareKey, ShareState, StoredState } from './state-records.js';

interface PrunedShard {
  readonly partition: StatePartition;
  readonly states: ReadonlyMap<string, StoredState>;
  snapshot(key: ShareKey, state: ShareState): void;
  whenReplicated(done: (errorCode: number) => void): void;
}

type Chore =
  'share.coordinator.state.topic.prune.interval.ms' | 'share.coordinator.cold.partition.snapshot.interval.ms';

/**
 * `__share_group_state` is not compacted. Its coordinator deletes what lies before every key's latest snapshot, and
 * snapshots idle keys anew so that they do not hold that back.
 */
export class Pruning {
  /** By coordinator key, oldest first. */
  private readonly snapshotOffsets = new Map<string, number>();
  private readonly due = new Set<Chore>();
  private lastSnapshotOffset = 0;
  private isStopped = false;

  constructor(
    private readonly host: CoordinatorHost,
    private readonly shard: PrunedShard,
  ) {}

  /** Hears of each snapshot and tombstone, once the shard has applied it. */
  noteSnapshot(name: string, offset: number): void {
    this.snapshotOffsets.delete(name);
    if (this.shard.states.has(name)) this.snapshotOffsets.set(name, offset);
    this.lastSnapshotOffset = offset;
    this.schedule('share.coordinator.state.topic.prune.interval.ms', () => this.prune());
    this.scheduleColdSnapshots();
  }

  stop(): void {
    this.isStopped = true;
  }

  private prune(): void {
    const [oldest = this.lastSnapshotOffset] = this.snapshotOffsets.values();
    const { shard } = this;
    shard.whenReplicated((errorCode) => errorCode === Errors.NONE && shard.partition.deleteBefore(oldest));
  }

  private scheduleColdSnapshots(): void {
    this.schedule('share.coordinator.cold.partition.snapshot.interval.ms', (intervalMs) => {
      const stored = [...this.shard.states.values()];
      // Only a snapshot made here has two different timestamps.
      if (stored.every(({ state }) => state.createTimestamp !== state.writeTimestamp)) return;
      const now = this.host.clock.now();
      for (const { key, state } of stored) {
        if (now - state.writeTimestamp < intervalMs) this.scheduleColdSnapshots();
        else
          attempt(() =>
            this.shard.snapshot(key, { ...state, snapshotEpoch: state.snapshotEpoch + 1, writeTimestamp: now }),
          );
      }
    });
  }

  private schedule(chore: Chore, run: (intervalMs: number) => void): void {
    if (this.due.has(chore)) return;
    this.due.add(chore);
    const intervalMs = this.host.config.get(chore);
    this.host.clock.after(intervalMs, () => {
      this.due.delete(chore);
      if (!this.isStopped) run(intervalMs);
    });
  }
}
