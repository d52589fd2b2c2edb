import { isDeepStrictEqual } from 'node:util';
import type { Draft } from '../../protocol/apis.js';
import { type Data, type DataName, encodeRecordKey, encodeVersioned, type KeyName } from '../../protocol/data.js';
import type { StateRecord } from './group.js';

/** One type of record. A group has any number of them, told apart by a member id, a pattern or nothing. */
export interface RecordType<G> {
  /** The tombstones and the records that turn one group's into the other's. */
  diff(groupId: string, before?: G, after?: G): { removed: StateRecord[]; written: StateRecord[] };
}

export function recordType<G, K extends KeyName, V extends DataName, Part>(
  [keyName, valueName]: readonly [K, V],
  partsOf: (group: G) => Iterable<readonly [string, Part]>,
  keyOf: (groupId: string, name: string) => Draft<Data<K>>,
  toValue: (part: Part) => Draft<Data<V>>,
): RecordType<G> {
  return {
    diff(groupId, before, after) {
      const [old, current] = [new Map(before && partsOf(before)), new Map(after && partsOf(after))];
      const key = (name: string) => encodeRecordKey(keyName, keyOf(groupId, name));
      return {
        removed: [...old.keys()].filter((name) => !current.has(name)).map((name) => ({ key: key(name), value: null })),
        written: [...current]
          .filter(([name, part]) => !isDeepStrictEqual(part, old.get(name)))
          .map(([name, part]) => ({ key: key(name), value: encodeVersioned(valueName, 0, toValue(part)) })),
      };
    },
  };
}

export const groupKey = (groupId: string) => ({ groupId });
export const memberKey = (groupId: string, memberId: string) => ({ groupId, memberId });
