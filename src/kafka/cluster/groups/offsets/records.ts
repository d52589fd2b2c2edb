import {
  type Data,
  decodeRecordKey,
  decodeVersioned,
  encodeRecordKey,
  encodeVersioned,
} from '../../../protocol/data.js';
import type { StateRecord } from '../group.js';

export type OffsetKey = Data<'OffsetCommitKey'>;
export type OffsetValue = Data<'OffsetCommitValue'>;

/** The `expireTimestamp` of an offset that the broker's retention applies to. */
export const NO_EXPIRY = -1;

export function offsetRecord(key: OffsetKey, value: OffsetValue): StateRecord {
  // Only version 1 has room for an expiry of the client's choosing.
  const version = value.expireTimestamp === NO_EXPIRY ? 4 : 1;
  return { ...offsetTombstone(key), value: encodeVersioned('OffsetCommitValue', version, value) };
}

export function offsetTombstone(key: OffsetKey): StateRecord {
  return { key: encodeRecordKey('OffsetCommitKey', key), value: null };
}

/** `undefined` for a record of another kind. */
export function readOffsetRecord(record: StateRecord): { key: OffsetKey; value: OffsetValue | null } | undefined {
  const key = decodeRecordKey(['OffsetCommitKey'], record.key)?.data;
  return key && { key, value: record.value && decodeVersioned('OffsetCommitValue', record.value).data };
}
