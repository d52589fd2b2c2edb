import { isUtf8 } from 'node:buffer';
import { inspect } from 'node:util';
import type { KafkaRecord } from '../../src/api/handles/types.js';
import type { ExpectedRecord, MatcherContext } from '../types.js';
import { groupBy } from './collections.js';
import type { RecordComparer } from './expected-record.js';
import { showBytes } from './identities.js';
import { counted, diffOf, listed } from './words.js';

/** A runner's diff takes time in proportion to its lines times its differences, so it is given only so many records. */
const RECORDS_DIFFED = 50;

/** What was expected in one place, and what is there. Either may be absent. */
type Row = readonly [expected: ExpectedRecord | undefined, received: ExpectedRecord | undefined];

export function listRecords(records: readonly KafkaRecord[]): string {
  if (records.length === 0) return 'It has no committed records.';
  const show = (payload: unknown, bytes: Buffer | null) =>
    bytes && !isUtf8(bytes) && payload === bytes.toString()
      ? showBytes(bytes)
      : inspect(payload, { breakLength: Infinity, maxStringLength: 200, depth: 4 });
  return listed(
    `It has ${counted(records.length, 'record')}:`,
    records,
    ({ partition, offset, key, value, bytes }) =>
      `partition ${partition}, offset ${offset}: ${show(key, bytes.key)} → ${show(value, bytes.value)}`,
  );
}

/** A diff in which records that were expected look as they were written, so that only what is wrong stands out. */
export function diffRecords(
  runner: MatcherContext,
  comparer: RecordComparer,
  expected: readonly ExpectedRecord[],
  paired: readonly (KafkaRecord | undefined)[],
  unexpected: readonly KafkaRecord[],
): string {
  const spare = unexpected.toReversed();
  // A record that was not expected stands where one is missing, as it is often that one gone wrong.
  const rows = expected.map((one, index): Row => {
    if (paired[index]) return [one, one];
    const standIn = spare.pop();
    return [one, standIn && comparer.show(standIn, one)];
  });
  const surplus = spare.reverse().map((record): Row => [undefined, comparer.show(record, expected.at(-1))]);
  return diffRows(runner, [...rows, ...surplus]);
}

/** For records that all have an expectation. Each partition keeps its places in the list, and fills them in its order. */
export function diffOrder(
  runner: MatcherContext,
  expected: readonly ExpectedRecord[],
  paired: readonly KafkaRecord[],
  kindOf: (index: number) => number,
): string {
  const rows: Row[] = [];
  const places = paired.map(({ partition, offset }, index) => ({ partition, offset, index }));
  for (const ofPartition of groupBy(places, ({ partition }) => partition).values()) {
    const inLogOrder = ofPartition.toSorted((a, b) => a.offset - b.offset);
    for (const [at, { index }] of ofPartition.entries()) {
      rows[index] = [expected[kindOf(index)], expected[kindOf(inLogOrder[at]?.index ?? index)]];
    }
  }
  return diffRows(runner, rows);
}

function diffRows(runner: MatcherContext, rows: readonly Row[]): string {
  const diff = (shown: readonly Row[]) =>
    diffOf(
      runner,
      shown.flatMap(([one]) => (one ? [one] : [])),
      shown.flatMap(([, other]) => (other ? [other] : [])),
    );
  if (rows.length <= RECORDS_DIFFED) return diff(rows);
  const differs = ([one, other]: Row) => one !== other;
  const differing = rows.filter(differs);
  const heading = `They differ in ${counted(differing.length, 'place')} of ${rows.length}, first at index ${rows.findIndex(differs)}:`;
  return `${heading}\n${diff(differing.slice(0, RECORDS_DIFFED))}`;
}
