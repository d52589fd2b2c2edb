import { isUtf8 } from 'node:buffer';
import { inspect, types } from 'node:util';
import { isObject } from '../../src/api/handles/arguments.js';
import type { KafkaRecord } from '../../src/api/handles/types.js';
import type { Identify } from '../types.js';
import { MatcherUsageError } from './claim.js';
import { parseJson } from './expected-record.js';

/** One sighting of an identity. */
export interface Occurrence {
  readonly text: string;
  readonly isObject: boolean;
  /** Such as `invoices-0 at offset 3`. */
  readonly place: string;
}

/** Occurrences by the text of their identity. */
export type Tally = Map<string, Occurrence[]>;

/** Identifies a topic's records, each only once however often it is read. */
export function identifier(topic: string, by: Identify | undefined): (record: KafkaRecord) => Occurrence {
  const known = new WeakMap<KafkaRecord, Occurrence>();
  return (record) => {
    const earlier = known.get(record);
    if (earlier) return earlier;
    const occurrence = occurrenceOf(record, topic, by);
    known.set(record, occurrence);
    return occurrence;
  };
}

function occurrenceOf(record: KafkaRecord, topic: string, by: Identify | undefined): Occurrence {
  const place = `${topic}-${record.partition} at offset ${record.offset}`;
  const identity = record.bytes.key ?? record.bytes.value;
  if (by) return identified(record, by, place);
  if (identity !== null) return sighting(identity, place);
  throw new MatcherUsageError(`The record in ${place} has neither key nor value. Say what identifies it with { by }.`);
}

export function identified<T>(item: T, by: ((item: T) => unknown) | undefined, place: string): Occurrence {
  let identity: unknown;
  try {
    identity = by ? by(item) : item;
  } catch (cause) {
    throw new MatcherUsageError(`"by" threw for ${place}: ${cause}`, { cause });
  }
  if (identity !== undefined && identity !== null && !types.isPromise(identity)) return sighting(identity, place);
  const hint = by ? " A record's value is text, unless its topic's handle has a codec." : '';
  throw new MatcherUsageError(
    `The identity of ${place} is ${inspect(identity)}. It must be a string, a number, bytes or JSON data.${hint}`,
  );
}

/**
 * Identities are compared as `append` would write them, so the key "7" is the row 7. Where some are objects, JSON is
 * compared whatever the order of its fields.
 */
export function tallies(...lists: (readonly Occurrence[])[]): Tally[] {
  const hasObjects = lists.some((list) => list.some((occurrence) => occurrence.isObject));
  return lists.map((list) => {
    const tally: Tally = new Map();
    for (const occurrence of list) {
      const text = hasObjects && !occurrence.isObject ? inOrderIfJson(occurrence.text) : occurrence.text;
      const earlier = tally.get(text);
      if (earlier) earlier.push(occurrence);
      else tally.set(text, [occurrence]);
    }
    return tally;
  });
}

export function showOccurrences([text, occurrences]: [string, readonly Occurrence[]]): string {
  const places = occurrences.slice(0, 5).map(({ place }) => place);
  const times = occurrences.length > 1 ? ` ${occurrences.length} times` : '';
  return `${inspect(text, { maxStringLength: 100 })}${times}: ${places.join(', ')}${occurrences.length > 5 ? ', …' : ''}`;
}

function sighting(identity: unknown, place: string): Occurrence {
  const isStructured = typeof identity === 'object' && !types.isUint8Array(identity);
  return { text: isStructured ? JSON.stringify(identity, inOrder) : textOf(identity), isObject: isStructured, place };
}

function inOrderIfJson(text: string): string {
  const data = parseJson(text);
  return typeof data === 'object' ? JSON.stringify(data, inOrder) : text;
}

function textOf(identity: unknown): string {
  if (!types.isUint8Array(identity)) return String(identity);
  const bytes = Buffer.from(identity.buffer, identity.byteOffset, identity.length);
  return isUtf8(bytes) ? bytes.toString() : `<bytes ${bytes.toString('hex')}>`;
}

function inOrder(_key: string, value: unknown): unknown {
  if (typeof value === 'bigint') return String(value);
  return isObject(value) ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1))) : value;
}
