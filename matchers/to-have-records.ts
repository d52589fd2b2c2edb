import type { KafkaRecord } from '../src/api/handles/types.js';
import { lazily } from '../src/base/lazily.js';
import type { WaitOptions } from '../src/sim/waits/wait-options.js';
import { assertClaim, checkOptions, type Judgement, MatcherUsageError } from './support/claim.js';
import { groupBy, unlessUnchanged } from './support/collections.js';
import { ExpectationIndex } from './support/expectation-index.js';
import { checkExpectedRecords, RecordComparer } from './support/expected-record.js';
import { isInterleaving } from './support/interleaving.js';
import { pairUp } from './support/pairing.js';
import { diffOrder, diffRecords, listRecords } from './support/record-report.js';
import { requireSubject } from './support/subject.js';
import { counted } from './support/words.js';
import type { ExpectedRecord, MatcherContext, MatcherResult } from './types.js';

export async function toHaveRecords(
  this: MatcherContext,
  received: unknown,
  expected: readonly ExpectedRecord[],
  options: WaitOptions = {},
): Promise<MatcherResult> {
  const matcher = 'toHaveRecords';
  const { context, reader } = requireSubject(matcher, received, 'topic', 'partition');
  checkExpectedRecords(expected);
  checkOptions(options);
  const comparer = new RecordComparer(this, reader.codecs);
  const index = new ExpectationIndex(comparer, expected);

  const compare = unlessUnchanged((records: readonly KafkaRecord[]): Judgement => {
    const pair = lazily(() => {
      const hints = index.hintsFor(records);
      return { hints, paired: pairUp(records, expected.length, index.fits, hints) };
    });
    const areAllThere = records.length === expected.length && pair().paired.every(Boolean);
    const partitions = () => [...groupBy(records, ({ partition }) => partition).values()];
    const holds = areAllThere && isInterleaving(partitions(), expected.length, index.fits, pair().hints);
    if (holds === undefined) {
      throw new MatcherUsageError(
        `The records of ${reader.description} are all there, but so many are alike that their order cannot be checked. ` +
          'Name the partition in each expected record, or use toContainRecords.',
      );
    }
    const difference = () => {
      const { paired, hints } = pair();
      if (areAllThere)
        return `They are all there, but in another order.\n\n${diffOrder(this, expected, paired as KafkaRecord[], hints.kindOf)}`;
      const taken = new Set(paired);
      return diffRecords(
        this,
        comparer,
        expected,
        paired,
        records.filter((record) => !taken.has(record)),
      );
    };
    return { holds, explain: () => (holds ? '' : `${difference()}\n\n`) + listRecords(records) };
  });

  const judge = async (): Promise<Judgement> => {
    const records = await reader.snapshot();
    const judgement = compare(records);
    if (judgement.holds) return judgement;
    const isPastMending = records.length >= expected.length || !records.every(index.isExpected);
    return { ...judgement, isFinal: isPastMending && (await reader.willKeep(records)) };
  };
  const predicate =
    expected.length === 0 ? 'to have no records' : `to have exactly the ${counted(expected.length, 'record')} given`;
  const reach = { topics: [reader.topic], sources: [], isExact: true };
  const claimsAbsence = expected.length === 0;
  return assertClaim(
    this,
    { matcher, context, subject: reader.description, predicate, claimsAbsence, reach, judge },
    options,
  );
}
