import type { KafkaRecord } from '../src/api/handles/types.js';
import type { WaitOptions } from '../src/sim/waits/wait-options.js';
import { assertClaim, checkOptions, type Judgement } from './support/claim.js';
import { checkExpectedRecords, RecordComparer } from './support/expected-record.js';
import { isInterleaving, pairUp } from './support/pairing.js';
import { diffRecords, listRecords } from './support/record-report.js';
import { requireSubject } from './support/subject.js';
import { counted, diffOf } from './support/words.js';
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
  const fits = (record: KafkaRecord, index: number) => comparer.matches(record, expected[index] ?? {});
  const isExpected = rememberingSearch(expected.length, fits);

  const judge = async (): Promise<Judgement> => {
    const records = await reader.snapshot();
    const pair = () => pairUp(records, expected.length, fits);
    const holds =
      records.length === expected.length &&
      pair().every(Boolean) &&
      isInterleaving(byPartition(records), expected.length, fits);
    if (holds) return { holds, explain: () => listRecords(records) };

    const explain = () => {
      const paired = pair();
      const taken = new Set(paired);
      const unexpected = records.filter((record) => !taken.has(record));
      if (unexpected.length > 0 || !paired.every(Boolean)) {
        return `${diffRecords(this, comparer, expected, paired, unexpected)}\n\n${listRecords(records)}`;
      }
      const inLogOrder = records.map((record) => expected[paired.indexOf(record)]);
      return `They are all there, but in another order.\n\n${diffOf(this, expected, inLogOrder)}\n\n${listRecords(records)}`;
    };
    const isPastMending = records.length >= expected.length || !records.every(isExpected);
    return { holds, isFinal: isPastMending && (await reader.willKeep(records)), explain };
  };
  const predicate =
    expected.length === 0 ? 'to have no records' : `to have exactly the ${counted(expected.length, 'record')} given`;
  return assertClaim(this, { matcher, context, subject: reader.description, predicate, judge }, options);
}

function byPartition(records: readonly KafkaRecord[]): KafkaRecord[][] {
  const partitions = new Set(records.map(({ partition }) => partition));
  return [...partitions].map((index) => records.filter(({ partition }) => partition === index));
}

/** Whether any expectation fits a record. It is asked after every event, so each record is searched for only once. */
function rememberingSearch(expectedCount: number, fits: (record: KafkaRecord, index: number) => boolean) {
  const found = new WeakSet<KafkaRecord>();
  let cursor = 0;
  return (record: KafkaRecord): boolean => {
    for (let tried = 0; tried < expectedCount && !found.has(record); tried++, cursor++) {
      if (fits(record, cursor % expectedCount)) found.add(record);
    }
    return found.has(record);
  };
}
