import { createHash } from 'node:crypto';
import type { Operation } from '../../intercept/operation.js';
import type { LogRecord } from '../../kafka/protocol/records/record-batch.js';

/** Two runs in a row may agree on a date or a time, and a later replay would not. */
const TIME = /(?<![\w.])[1-4]\d{9}(\d{3}){0,3}(\.\d+)?(?!\w)|\d{4}-\d\d-\d\d([T ]\d\d(:|%3A)\d\d(\4\d\d([.,]\d+)?)?)?/g;
const WORD = /[\w-]+/g;
const MOST_WORDS = 24;
const LONGEST_TEXT = 4096;
const MARK_DIGITS = 8;

/**
 * Digests by which a record or a call may be known again in another run. There are several, since any part of it may be
 * random. The first is the best, and the last is shared by all of its kind.
 */
export type Marks = readonly string[];

export function markOf(...parts: string[]): string {
  return createHash('sha256').update(parts.join('\0')).digest('hex').slice(0, MARK_DIGITS);
}

export function marksOfRecord(topic: string, { key, value }: Pick<LogRecord, 'key' | 'value'>): Marks {
  const textOf = (bytes: Buffer | null) => bytes?.toString('latin1', 0, LONGEST_TEXT) ?? '';
  return [...(key ? [markOf(topic, 'key', timeless(textOf(key)))] : []), ...marksOfText(topic, textOf(value))];
}

export function marksOfCall(operation: Operation): Marks {
  const seen: readonly Record<string, unknown>[] = (operation.seenCalls?.() ?? []).map(Object);
  // Not the bytes, which depend on what a connection has prepared, nor headers, which hold ports and trace ids.
  const values = seen.flatMap(({ values, statement, args, path, query, body }) => [
    values,
    args,
    path,
    query,
    body,
    statement,
  ]);
  // Where a label is all that there is of a shape, it may hold a key or a path with an id.
  const kind = operation.shape === operation.label ? '' : (operation.shape ?? '');
  const text = values.flat().filter((value) => typeof value === 'string');
  return marksOfText(`${operation.name} ${kind}`, text.join(' ').slice(0, LONGEST_TEXT) || operation.label);
}

function marksOfText(kind: string, text: string): Marks {
  const lasting = timeless(text);
  const words = [...new Set(lasting.match(WORD))].slice(0, MOST_WORDS);
  return [markOf(kind, 'whole', lasting), ...words.map((word) => markOf(kind, 'word', word)), markOf(kind)];
}

function timeless(text: string): string {
  return text.replace(TIME, '');
}
