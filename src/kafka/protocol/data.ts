import type { Draft } from './apis.js';
import { MalformedError } from './error-codes.js';
import { DATA_TABLES } from './generated/data-tables.js';
import type { DataBodies, DataName } from './generated/types.js';
import { ItemBudget, MAX_REQUEST_ITEMS } from './limits.js';
import { Reader } from './reader.js';
import { messageCodec } from './struct-codec.js';
import { Writer } from './writer.js';

export type { DataName };
export type Data<N extends DataName> = DataBodies[N];

/** Writes a message after its int16 version, as the values of internal topics and the consumer protocol are. */
export function encodeVersioned<N extends DataName>(name: N, version: number, draft: Draft<Data<N>>): Buffer {
  return encodePrefixed(version, name, version, draft);
}

/** A version newer than any known is read as the newest known, since these messages only grow at the end. */
export function decodeVersioned<N extends DataName>(name: N, bytes: Buffer): { version: number; data: Data<N> } {
  // A client writes these, as bytes that its request's own budget does not look into.
  const isFromClient = name === 'ConsumerProtocolSubscription' || name === 'ConsumerProtocolAssignment';
  const reader = new Reader(bytes, 0, isFromClient ? new ItemBudget(MAX_REQUEST_ITEMS, 'list items') : undefined);
  const version = reader.int16();
  const table = DATA_TABLES[name];
  if (version < table.versions[0]) throw new MalformedError(`${name} has no version ${version}`);
  return { version, data: messageCodec(table, Math.min(version, table.versions[1])).read(reader) as Data<N> };
}

export type KeyName = Extract<DataName, `${string}Key`>;
export type RecordKey<N extends KeyName> = { [K in N]: { readonly name: K; readonly data: Data<K> } }[N];

/** Writes the key of a record in an internal topic: its record type, then its fields. */
export function encodeRecordKey<N extends KeyName>(name: N, draft: Draft<Data<N>>): Buffer {
  return encodePrefixed(Number(DATA_TABLES[name].recordType), name, 0, draft);
}

/** Record types are numbered for each topic, so the caller says which it expects. Any other gives `undefined`. */
export function decodeRecordKey<N extends KeyName>(names: readonly N[], bytes: Buffer): RecordKey<N> | undefined {
  const reader = new Reader(bytes);
  const recordType = reader.int16();
  const name = names.find((candidate) => DATA_TABLES[candidate].recordType === recordType);
  return name && ({ name, data: messageCodec(DATA_TABLES[name], 0).read(reader) } as RecordKey<N>);
}

function encodePrefixed(prefix: number, name: DataName, version: number, draft: unknown): Buffer {
  const writer = new Writer();
  writer.int16(prefix);
  messageCodec(DATA_TABLES[name], version).write(writer, draft as Record<string, unknown>);
  return writer.toBuffer();
}
