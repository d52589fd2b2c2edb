import type { Marker } from '../../../protocol/records/marker.js';
import type { OffsetKey, OffsetValue } from './records.js';

export interface StoredOffset extends OffsetValue {
  /** Where its record lies in the log. Of two commits the later record wins, whichever transaction ends first. */
  readonly recordOffset: number;
}

/** A group's offsets for one partition. It exists while it holds any. */
export interface OffsetEntry {
  readonly key: OffsetKey;
  committed?: StoredOffset;
  /** Commits in open transactions, by producer id. */
  readonly pending: Map<number, StoredOffset>;
}

export class OffsetStore {
  private readonly byGroup = new Map<string, Map<string, OffsetEntry>>();
  private readonly byProducer = new Map<number, Set<OffsetEntry>>();

  get(key: OffsetKey): OffsetEntry | undefined {
    return this.byGroup.get(key.group)?.get(partitionName(key));
  }

  entriesOf(groupId: string): OffsetEntry[] {
    return [...(this.byGroup.get(groupId)?.values() ?? [])];
  }

  /** With a producer id, the offset is pending until that producer's marker. */
  put(key: OffsetKey, offset: StoredOffset, producerId?: number): void {
    const entries = this.byGroup.get(key.group) ?? new Map<string, OffsetEntry>();
    const entry: OffsetEntry = entries.get(partitionName(key)) ?? { key, pending: new Map() };
    this.byGroup.set(key.group, entries.set(partitionName(key), entry));
    if (producerId === undefined) {
      entry.committed = offset;
    } else {
      entry.pending.set(producerId, offset);
      this.byProducer.set(producerId, (this.byProducer.get(producerId) ?? new Set<OffsetEntry>()).add(entry));
    }
  }

  /** Pending commits go too. */
  delete(key: OffsetKey): void {
    this.get(key)?.pending.clear();
    const entries = this.byGroup.get(key.group);
    entries?.delete(partitionName(key));
    if (entries?.size === 0) this.byGroup.delete(key.group);
  }

  /** Returns the groups that had offsets in the transaction. */
  endTransaction({ producerId, committed }: Marker): Set<string> {
    const groupIds = new Set<string>();
    for (const entry of this.byProducer.get(producerId) ?? []) {
      const offset = entry.pending.get(producerId);
      if (!offset) continue;
      entry.pending.delete(producerId);
      if (committed && offset.recordOffset > (entry.committed?.recordOffset ?? -1)) entry.committed = offset;
      if (!entry.committed && entry.pending.size === 0) this.delete(entry.key);
      groupIds.add(entry.key.group);
    }
    this.byProducer.delete(producerId);
    return groupIds;
  }
}

function partitionName({ topic, partition }: OffsetKey): string {
  return `${topic}-${partition}`;
}
