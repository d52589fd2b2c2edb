import { inspect, types } from 'node:util';
import type { KafkaRecord } from '../../src/api/handles/types.js';
import type { Identify } from '../types.js';
import { bytesIn, canonicalJson, isAmbiguous } from './canonical-json.js';
import { MatcherUsageError } from './claim.js';
import { parseJson, withLongNumbers } from './exact-json.js';
import { bytesOfText, exactText, isValidText, withExactText } from './exact-text.js';

/** One sighting of an identity. */
export interface Occurrence {
  /** Equal only for equal bytes. */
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
  if (by) return identified(withExactText(record), by, place);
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
 * Identities are compared as `append` would write them, so the key "7" is the row 7. JSON that spells one of the
 * objects among them is that object, whatever the order of its fields.
 */
export function tallies(...lists: (readonly Occurrence[])[]): Tally[] {
  const objects = new Set<string>();
  for (const list of lists) for (const { text, isObject } of list) if (isObject) objects.add(text);
  return lists.map((list) => {
    const tally: Tally = new Map();
    for (const occurrence of list) {
      const text = objects.size > 0 && !occurrence.isObject ? asOneOf(objects, occurrence.text) : occurrence.text;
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
  return `${showIdentity(text)}${times}: ${places.join(', ')}${occurrences.length > 5 ? ', …' : ''}`;
}

export function showIdentity(text: string): string {
  return isValidText(text) ? inspect(text, { maxStringLength: 100 }) : showBytes(bytesOfText(text));
}

export function showBytes(bytes: Buffer): string {
  return `<bytes ${bytes.toString('hex', 0, 50)}${bytes.length > 50 ? '…' : ''}>`;
}

function sighting(identity: unknown, place: string): Occurrence {
  const refuse = (part: unknown): never => {
    const hint = typeof part === 'number' ? ' Give a long id as a string or a bigint, since JSON.parse rounds it.' : '';
    throw new MatcherUsageError(
      `The identity of ${place} has ${inspect(part)}, which does not tell one record from another.${hint}`,
    );
  };
  const bytes = bytesIn(identity);
  if (bytes) return { text: exactText(bytes), isObject: false, place };
  if (typeof identity === 'object') return { text: canonicalJson(identity, refuse), isObject: true, place };
  if (isAmbiguous(identity)) refuse(identity);
  const text = String(identity);
  return { text: isValidText(text) ? text : exactText(bytesOfText(text)), isObject: false, place };
}

function asOneOf(objects: ReadonlySet<string>, text: string): string {
  const data = parseJson(text);
  const canonical = typeof data === 'object' ? canonicalJson(withLongNumbers(data, text)) : text;
  return objects.has(canonical) ? canonical : text;
}
