import { invalid } from '../src/api/handles/arguments.js';
import { KafkaDoubleError } from '../src/base/errors.js';
import type { WaitOptions } from '../src/sim/waits/wait-options.js';
import { assertClaim, checkOptions, type Judgement } from './support/claim.js';
import { identifier, showOccurrences, tallies } from './support/identities.js';
import { requireSubject } from './support/subject.js';
import { counted, listed } from './support/words.js';
import type { Identify, MatcherContext, MatcherResult } from './types.js';

export async function toHaveNoDuplicates(
  this: MatcherContext,
  received: unknown,
  options: WaitOptions & { by?: Identify } = {},
): Promise<MatcherResult> {
  const matcher = 'toHaveNoDuplicates';
  const { context, reader } = requireSubject(matcher, received, 'topic');
  checkOptions(options, 'by');
  const { by, ...waitOptions } = options;
  if (by !== undefined && typeof by !== 'function') throw invalid('by', 'a function of a record', by);
  const subject = reader.description;
  const identify = identifier(reader.topic, by);

  const judge = async (): Promise<Judgement> => {
    const records = await reader.snapshot();
    if (records.length === 0) {
      throw new KafkaDoubleError(
        `The ${subject} has no committed records, so ${matcher} proves nothing. If it should be empty, use toHaveRecords([]).`,
      );
    }
    const [tally = []] = tallies(records.map(identify));
    const repeated = [...tally].filter(([, { length }]) => length > 1);
    if (repeated.length === 0) {
      return {
        holds: true,
        explain: () => `It has ${counted(records.length, 'record')}, and no identity occurs twice.`,
      };
    }
    const explain = () => listed('More than once:', repeated, showOccurrences);
    return { holds: false, isFinal: await reader.willKeep(records), explain };
  };
  return assertClaim(
    this,
    {
      matcher,
      context,
      subject,
      predicate: 'to have no duplicates',
      claimsAbsence: true,
      reach: { topics: [reader.topic], sources: [], isExact: false },
      judge,
    },
    waitOptions,
  );
}
