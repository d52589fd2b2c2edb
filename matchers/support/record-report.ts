import { inspect } from 'node:util';
import type { KafkaRecord } from '../../src/api/handles/types.js';
import type { ExpectedRecord, MatcherContext } from '../types.js';
import type { RecordComparer } from './expected-record.js';
import { counted, diffOf, listed } from './words.js';

export function listRecords(records: readonly KafkaRecord[]): string {
  if (records.length === 0) return 'It has no committed records.';
  const show = (payload: unknown) => inspect(payload, { breakLength: Infinity, maxStringLength: 200, depth: 4 });
  return listed(
    `It has ${counted(records.length, 'record')}:`,
    records,
    ({ partition, offset, key, value }) => `partition ${partition}, offset ${offset}: ${show(key)} → ${show(value)}`,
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
  const received = expected.flatMap((one, index) => {
    if (paired[index]) return [one];
    const standIn = spare.pop();
    return standIn ? [comparer.show(standIn, one)] : [];
  });
  const surplus = spare.reverse().map((record) => comparer.show(record, expected.at(-1)));
  return diffOf(runner, expected, [...received, ...surplus]);
}
