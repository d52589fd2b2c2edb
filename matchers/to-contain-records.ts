import { invalid } from '../src/api/handles/arguments.js';
import type { KafkaRecord } from '../src/api/handles/types.js';
import { lazily } from '../src/base/lazily.js';
import type { WaitOptions } from '../src/sim/waits/wait-options.js';
import { assertClaim, checkOptions, type Judgement } from './support/claim.js';
import { unlessUnchanged } from './support/collections.js';
import { ExpectationIndex } from './support/expectation-index.js';
import { checkExpectedRecords, RecordComparer } from './support/expected-record.js';
import { pairUp } from './support/pairing.js';
import { diffRecords, listRecords } from './support/record-report.js';
import { requireSubject } from './support/subject.js';
import { counted } from './support/words.js';
import type { ExpectedRecord, MatcherContext, MatcherResult } from './types.js';

export async function toContainRecords(
  this: MatcherContext,
  received: unknown,
  expected: readonly ExpectedRecord[],
  options: WaitOptions = {},
): Promise<MatcherResult> {
  const matcher = 'toContainRecords';
  const { context, reader } = requireSubject(matcher, received, 'topic', 'partition');
  checkExpectedRecords(expected);
  if (expected.length === 0) throw invalid('records', 'at least one record, since any topic contains none', expected);
  checkOptions(options);
  const comparer = new RecordComparer(this, reader.codecs);
  const index = new ExpectationIndex(comparer, expected);

  const compare = unlessUnchanged((records: readonly KafkaRecord[]): Judgement => {
    const pair = lazily(() => pairUp(records, expected.length, index.fits, index.hintsFor(records)));
    const holds = records.length >= expected.length && pair().every(Boolean);
    const diff = () => (holds ? '' : `${diffRecords(this, comparer, expected, pair(), [])}\n\n`);
    return { holds, explain: () => diff() + listRecords(records) };
  });
  const judge = async () => compare(await reader.snapshot());
  const predicate = `to contain the ${counted(expected.length, 'record')} given`;
  const reach = { topics: [reader.topic], sources: [], isExact: false };
  return assertClaim(this, { matcher, context, subject: reader.description, predicate, reach, judge }, options);
}
