import type { Timer } from '../../../../base/clock.js';
import type { Group } from '../group.js';
import { attempt } from '../group-error.js';
import type { Shard } from '../shard.js';
import { removeEntries } from './delete.js';
import type { OffsetEntry } from './offset-store.js';
import { NO_EXPIRY } from './records.js';

const NEVER = Number.POSITIVE_INFINITY;

/**
 * Removes old offsets, and empty groups that have none left. Kafka checks for them at a fixed interval from when it
 * loaded the partition. This keeps to those times, but skips every check that would find nothing.
 */
export class Expiry {
  private readonly dueAtByGroup = new Map<string, number>();
  private next: { checkAt: number; timer: Timer } | undefined;

  constructor(
    private readonly shard: Shard,
    private readonly loadedAt: number,
  ) {}

  /** To be called when a group's state, subscription or offsets have changed. */
  review(groupId: string): void {
    const group = this.shard.groups.get(groupId);
    const dueAt = group && !group.neverExpires ? this.firstDueAt(group) : NEVER;
    if (dueAt === (this.dueAtByGroup.get(groupId) ?? NEVER)) return;
    if (dueAt === NEVER) this.dueAtByGroup.delete(groupId);
    else this.dueAtByGroup.set(groupId, dueAt);
    this.schedule();
  }

  stop(): void {
    this.next?.timer.cancel();
    this.next = undefined;
  }

  private schedule(): void {
    const { clock, config } = this.shard.host;
    const intervalMs = config.get('offsets.retention.check.interval.ms');
    const dueAt = Math.max(clock.now() + 1, earliest([...this.dueAtByGroup.values()]));
    const checkAt = this.loadedAt + Math.ceil((dueAt - this.loadedAt) / intervalMs) * intervalMs;
    if (checkAt === this.next?.checkAt) return;
    this.stop();
    if (checkAt !== NEVER) this.next = { checkAt, timer: clock.after(checkAt - clock.now(), () => this.check()) };
  }

  private check(): void {
    const { shard } = this;
    const now = shard.host.clock.now();
    this.next = undefined;
    for (const [groupId, dueAt] of [...this.dueAtByGroup]) {
      const group = shard.groups.get(groupId);
      // After a failed write the group is still due, and the next check tries again.
      if (group && dueAt <= now) attempt(() => this.expire(group, now));
    }
    this.schedule();
  }

  private expire(group: Group, now: number): void {
    const { shard } = this;
    const entries = shard.offsets.entriesOf(group.id);
    const expired = entries.filter((entry) => this.expiresAt(group, entry) <= now);
    removeEntries(shard, group.id, expired);
    if (!group.isEmpty || expired.length < entries.length) return;
    shard.append(group.tombstones());
    shard.drop(group, 'it has no members and no offsets');
  }

  private firstDueAt(group: Group): number {
    const entries = this.shard.offsets.entriesOf(group.id);
    if (group.isEmpty && entries.length === 0) return this.loadedAt;
    return earliest(entries.map((entry) => this.expiresAt(group, entry)));
  }

  private expiresAt(group: Group, { key, committed, pending }: OffsetEntry): number {
    if (!committed || pending.size > 0 || group.isSubscribedTo(key.topic)) return NEVER;
    const start = group.retentionStart(committed.commitTimestamp);
    if (start === undefined) return NEVER;
    if (committed.expireTimestamp !== NO_EXPIRY) return committed.expireTimestamp;
    return start + this.shard.host.config.get('offsets.retention.minutes') * 60_000;
  }
}

function earliest(times: readonly number[]): number {
  return times.reduce((first, time) => Math.min(first, time), NEVER);
}
