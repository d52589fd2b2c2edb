import { createHash } from 'node:crypto';
import type { Operation } from '../../intercept/operation.js';
import type { LogRecord } from '../../kafka/protocol/records/record-batch.js';

/** The runs of one exploration begin at the same time, and a later replay does not. */
const TIME = /(?<![\w.])[1-4]\d{9}(\d{3}){0,3}(\.\d+)?(?!\w)|\d{4}-\d\d-\d\d([T ]\d\d(:|%3A)\d\d(\4\d\d([.,]\d+)?)?)?/g;
/** What may be a time too: one within a name, such as `job_1893456000`, or one in a format that an id may also have. */
const MAYBE_TIME =
  /(?<!\d)([1-4]\d{9}|20\d\d[01]\d[0-3]\d|\d\d?:\d\d:\d\d|\d{4}[/._]\d\d?[/._]\d|\d\d?[/.-]\d\d?[/.-]20\d\d)/;
/** Begins the digest of a text that may hold a time or a duration. It may be matched, but is never chosen. */
const UNSURE = '?';
/** Also with a unit, but not as a part of an id, or a parameter of SQL. */
const NUMBER = /(?<![\w$-])\d+(?=[a-z]{0,2}(?![\w-]))/g;
const WORD = /[\w-]+/g;
const MOST_WORDS = 24;
const LONGEST_TEXT = 4096;
const MARK_DIGITS = 8;

/**
 * Digests by which a record or a call may be known again in another run. There are several, since any part of it may be
 * random. The first is the best, and the last is shared by all of its kind.
 */
export type Marks = readonly string[];

type Content = Pick<LogRecord, 'key' | 'value'>;
/** The numbers in the records that a process has read. */
type GivenNumbers = ReadonlySet<string>;

export function markOf(...parts: string[]): string {
  return createHash('sha256').update(parts.join('\0')).digest('hex').slice(0, MARK_DIGITS);
}

export function mayHoldTime(mark: string): boolean {
  return mark.startsWith(UNSURE);
}

export function digestIn(mark: string): string {
  return mark.slice(-MARK_DIGITS);
}

export function numbersIn({ key, value }: Content): string[] {
  return `${textOf(key)} ${textOf(value)}`.match(NUMBER) ?? [];
}

export function marksOfRecord(topic: string, { key, value }: Content, given?: GivenNumbers): Marks {
  const ownKey = timeless(textOf(key));
  const ofKey = key ? [flagged(markOf(topic, 'key', ownKey), hasTime(ownKey, given))] : [];
  return [...ofKey, ...marksOfText(topic, textOf(value), given)];
}

export function marksOfCall(operation: Operation, given?: GivenNumbers): Marks {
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
  return marksOfText(`${operation.name} ${kind}`, text.join(' ').slice(0, LONGEST_TEXT) || operation.label, given);
}

function marksOfText(kind: string, text: string, given: GivenNumbers | undefined): Marks {
  const lasting = timeless(text);
  const words = [...new Set(lasting.match(WORD))].slice(0, MOST_WORDS);
  // A word such as "10" may be a part of "10:00:07".
  const hasDate = MAYBE_TIME.test(lasting);
  const ofWord = (word: string) =>
    flagged(markOf(kind, 'word', word), hasTime(word, given) || (hasDate && /^[\d-]+$/.test(word)));
  return [flagged(markOf(kind, 'whole', lasting), hasTime(lasting, given)), ...words.map(ofWord), markOf(kind)];
}

/** A number that no record has brought may be a duration, on which two runs in simulated time tend to agree. */
function hasTime(text: string, given: GivenNumbers | undefined): boolean {
  return MAYBE_TIME.test(text) || (given !== undefined && (text.match(NUMBER) ?? []).some((one) => !given.has(one)));
}

function flagged(mark: string, isUnsure: boolean): string {
  return isUnsure ? UNSURE + mark : mark;
}

function textOf(bytes: Buffer | null): string {
  return bytes?.toString('latin1', 0, LONGEST_TEXT) ?? '';
}

function timeless(text: string): string {
  return text.replace(TIME, '');
}
