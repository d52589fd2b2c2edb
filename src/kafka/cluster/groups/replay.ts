import { readMarker } from '../../protocol/records/marker.js';
import type { RecordBatch } from '../../protocol/records/record-batch.js';
import { ClassicGroup } from './classic/classic-group.js';
import { replayClassicRecord } from './classic/replay.js';
import { replayConsumerRecord } from './consumer/replay.js';
import type { Group } from './group.js';
import { OffsetStore } from './offsets/offset-store.js';
import { readOffsetRecord } from './offsets/records.js';
import { replayShareRecord } from './share/replay.js';
import { replayStreamsRecord } from './streams/replay.js';

/** What one partition of `__consumer_offsets` amounts to. */
export interface ShardState {
  readonly groups: Map<string, Group>;
  readonly offsets: OffsetStore;
}

/** Rebuilds the state from the batches that lie below `endOffset`. */
export function replay(batches: Iterable<RecordBatch>, endOffset = Number.POSITIVE_INFINITY): ShardState {
  const state: ShardState = { groups: new Map(), offsets: new OffsetStore() };
  for (const batch of batches) {
    if (batch.lastOffset >= endOffset) break;
    const marker = readMarker(batch);
    if (marker) state.offsets.endTransaction(marker);
    if (!batch.isControl) replayBatch(state, batch);
  }
  return state;
}

function replayBatch({ groups, offsets }: ShardState, batch: RecordBatch): void {
  for (const { key, value, offset: recordOffset } of batch.records()) {
    if (!key) continue;
    const record = { key, value };
    const commit = readOffsetRecord(record);
    if (!commit) {
      replayClassicRecord(groups, record);
      replayConsumerRecord(groups, record);
      replayShareRecord(groups, record);
      replayStreamsRecord(groups, record);
    } else if (commit.value) {
      const { group } = commit.key;
      // A group that only stores offsets has no record of its own.
      if (!groups.has(group)) groups.set(group, new ClassicGroup(group, commit.value.commitTimestamp));
      offsets.put(commit.key, { ...commit.value, recordOffset }, batch.isTransactional ? batch.producerId : undefined);
    } else {
      offsets.delete(commit.key);
    }
  }
}
