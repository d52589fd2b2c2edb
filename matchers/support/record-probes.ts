import { types } from 'node:util';
import { isObject } from '../../src/api/handles/arguments.js';
import type { KafkaRecord } from '../../src/api/handles/types.js';
import type { ExpectedRecord } from '../types.js';
import { asWritten, exactText, withExactText } from './exact-text.js';
import { containedFields, isAsymmetric, type RecordComparer } from './expected-record.js';

/** Something that holds of every record which matches an expectation, and that can be looked up. */
export interface Probe {
  /** The same for probes that read the same. */
  readonly name: string;
  readonly wanted: unknown;
  /** A matching record has `wanted` among these. */
  read(record: KafkaRecord): unknown[];
}

type Reader = (record: KafkaRecord) => unknown;

/** Deeper fields seldom tell records apart, and an expectation may refer to itself. */
const DEPTH = 8;

const isPrimitive = (value: unknown) => Object(value) !== value;
const hasOnlyFields = (value: unknown) =>
  Array.isArray(value) || Object.prototype.toString.call(value) === '[object Object]';
/** A bigint may match a number in JSON. */
const comparable = (value: unknown) => (typeof value === 'bigint' ? Number(value) : value);
const textOf = (bytes: Buffer | null | undefined) => bytes && exactText(bytes);

function fieldNames(value: unknown): string {
  return Object.keys(Object(value))
    .filter((key) => Object(value)[key] !== undefined)
    .sort()
    .join();
}

/** For data that is compared as `toEqual` does. */
function dataProbes(name: string, read: Reader, expected: unknown, depth = DEPTH): Probe[] {
  if (expected === undefined || depth === 0) return [];
  if (isPrimitive(expected))
    return [{ name, wanted: comparable(expected), read: (record) => [comparable(read(record))] }];
  const contained = containedFields(expected);
  if (!contained && (isAsymmetric(expected) || !hasOnlyFields(expected))) return [];
  // The text of a payload has these too.
  const fields = Object.entries(contained ?? (expected as object)).filter(
    ([key]) => !contained || !/^(length|\d+)$/.test(key),
  );
  const inner = fields.flatMap(([key, field]) =>
    dataProbes(`${name}.${JSON.stringify(key)}`, (record) => Object(read(record))[key], field, depth - 1),
  );
  // An asymmetric matcher may accept a field that is absent.
  if (contained || fields.some(([, field]) => isAsymmetric(field))) return inner;
  return [
    { name: `${name} fields`, wanted: fieldNames(expected), read: (record) => [fieldNames(read(record))] },
    ...inner,
  ];
}

function bytesProbes(
  name: string,
  read: (record: KafkaRecord) => Buffer | null | undefined,
  expected: unknown,
): Probe[] {
  if (!types.isUint8Array(expected)) return [];
  return [{ name: `${name} bytes`, wanted: exactText(expected), read: (record) => [textOf(read(record))] }];
}

function payloadProbes(comparer: RecordComparer, field: 'key' | 'value', expected: unknown): Probe[] {
  const bytes = (record: KafkaRecord) => record.bytes[field];
  if (types.isUint8Array(expected)) return bytesProbes(field, bytes, expected);
  const data = (record: KafkaRecord) => comparer.data(record, field);
  if (expected === undefined || !isPrimitive(expected)) return dataProbes(field, data, expected);
  const normal = (form: unknown) => (typeof form === 'string' ? asWritten(form) : comparable(form));
  const read = (record: KafkaRecord) => [withExactText(record)[field], textOf(bytes(record)), data(record)].map(normal);
  return [{ name: `${field} in any form`, wanted: normal(expected), read }];
}

function headerProbes(expected: unknown): Probe[] {
  const named = containedFields(expected) ?? (isObject(expected) && !isAsymmetric(expected) ? expected : {});
  return Object.entries(named).flatMap(([key, wanted]) => {
    const name = `header ${JSON.stringify(key)}`;
    const first = (record: KafkaRecord) => record.bytes.headers.find(([other]) => other === key)?.[1];
    if (typeof wanted !== 'string') return bytesProbes(name, first, wanted);
    return [{ name, wanted: asWritten(wanted), read: (record) => [asWritten(textOf(first(record)) ?? '')] }];
  });
}

/** There are none for what only an asymmetric matcher can tell. */
export function probesOf(comparer: RecordComparer, expected: ExpectedRecord): Probe[] {
  const fields: Record<string, unknown> = containedFields(expected) ?? (isAsymmetric(expected) ? {} : { ...expected });
  return [
    ...(['partition', 'offset', 'timestamp'] as const).flatMap((field) =>
      dataProbes(field, (record) => record[field], fields[field]),
    ),
    ...(['key', 'value'] as const).flatMap((field) => [
      ...payloadProbes(comparer, field, fields[field]),
      ...bytesProbes(field, (record) => record.bytes[field], Object(fields.bytes)[field]),
    ]),
    ...headerProbes(fields.headers),
  ];
}
