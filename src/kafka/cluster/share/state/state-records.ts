import {
  type Data,
  decodeRecordKey,
  decodeVersioned,
  encodeRecordKey,
  encodeVersioned,
} from '../../../protocol/data.js';
import type { StateRecord } from '../../groups/group.js';
import { combine } from './state-batches.js';

/** A start offset that `share.auto.offset.reset` has yet to choose, or a count or an epoch that is not known. */
export const UNSET = -1;

/** One group's view of one partition. */
export type ShareKey = Data<'ShareSnapshotKey'>;
export type ShareState = Data<'ShareSnapshotValue'>;
export type ShareUpdate = Data<'ShareUpdateValue'>;

export interface StoredState {
  readonly key: ShareKey;
  readonly state: ShareState;
  readonly updatesSinceSnapshot: number;
}

/** The key as FindCoordinator takes it. Its hash chooses the partition of `__share_group_state`. */
export function coordinatorKey({ groupId, topicId, partition }: ShareKey): string {
  return `${groupId}:${topicId}:${partition}`;
}

export function isCoordinatorKey(text: string): boolean {
  return /^.*\S.*:[\w-]{22}:[+-]?\d+$/s.test(text);
}

/** Without a state, it is a tombstone. */
export function snapshotRecord(key: ShareKey, state: ShareState | undefined): StateRecord {
  return {
    key: encodeRecordKey('ShareSnapshotKey', key),
    value: state ? encodeVersioned('ShareSnapshotValue', 0, state) : null,
  };
}

export function updateRecord(key: ShareKey, update: ShareUpdate): StateRecord {
  return { key: encodeRecordKey('ShareUpdateKey', key), value: encodeVersioned('ShareUpdateValue', 0, update) };
}

/** The last write wins, even one that moves the start back. */
export function updated(state: ShareState, update: ShareUpdate): ShareState {
  const startOffset = update.startOffset === UNSET ? state.startOffset : update.startOffset;
  const stateBatches = combine([...state.stateBatches, ...update.stateBatches], startOffset);
  return { ...state, ...update, startOffset, stateBatches };
}

/** Applies a record to the states, which are by coordinator key. Gives that key for a snapshot or a tombstone. */
export function replayShareState(
  states: Map<string, StoredState>,
  record: { key: Buffer | null; value: Buffer | null },
): string | undefined {
  const decoded = record.key && decodeRecordKey(['ShareSnapshotKey', 'ShareUpdateKey'], record.key);
  if (!decoded) return undefined;
  const key = decoded.data;
  const name = coordinatorKey(key);
  const known = states.get(name);
  if (!record.value) states.delete(name);
  else if (decoded.name === 'ShareSnapshotKey') {
    states.set(name, { key, state: decodeVersioned('ShareSnapshotValue', record.value).data, updatesSinceSnapshot: 0 });
  } else if (known) {
    const state = updated(known.state, decodeVersioned('ShareUpdateValue', record.value).data);
    states.set(name, { key, state, updatesSinceSnapshot: known.updatesSinceSnapshot + 1 });
  }
  return decoded.name === 'ShareSnapshotKey' ? name : undefined;
}
