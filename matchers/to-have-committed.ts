import { invalid, isObject } from '../src/api/handles/arguments.js';
import { offsetsOf } from '../src/api/handles/groups/group-offsets.js';
import { requireGroup } from '../src/api/handles/groups/group-state.js';
import { requireKnownTopic } from '../src/api/handles/topics/metadata.js';
import type { Offsets } from '../src/api/handles/types.js';
import type { WaitOptions } from '../src/sim/waits/wait-options.js';
import { assertClaim, checkOptions, type Judgement } from './support/claim.js';
import { requireSubject } from './support/subject.js';
import { diffOf } from './support/words.js';
import type { MatcherContext, MatcherResult } from './types.js';

type ExpectedOffsets = Record<string, Record<number, unknown>>;

export async function toHaveCommitted(
  this: MatcherContext,
  received: unknown,
  expected: ExpectedOffsets,
  options: WaitOptions = {},
): Promise<MatcherResult> {
  const matcher = 'toHaveCommitted';
  const { context, id } = requireSubject(matcher, received, 'group');
  const isOffset = ([index, offset]: [string, unknown]) =>
    /^\d+$/.test(index) && (Number.isInteger(offset) || isObject(offset));
  if (
    !isObject(expected) ||
    !Object.values(expected).every((one) => isObject(one) && Object.entries(one).every(isOffset))
  ) {
    throw invalid('offsets', 'numbers by topic and partition, such as { orders: { 0: 5 } }', expected);
  }
  checkOptions(options);

  const judge = async (): Promise<Judgement> => {
    await requireGroup(context, id);
    for (const topic of Object.keys(expected)) await requireKnownTopic(context.admin, topic);
    const committed = await offsetsOf(context, id);
    const named = partNamed(committed, expected);
    const holds = this.equals(named, expected);
    const diff = () => (holds ? '' : `${diffOf(this, expected, named)}\n\n`);
    return { holds, explain: () => `${diff()}It has committed ${JSON.stringify(committed)}.` };
  };
  const predicate = 'to have committed the offsets given';
  return assertClaim(
    this,
    { matcher, context, subject: `group "${id}"`, predicate, allowsBacklog: true, judge },
    options,
  );
}

/** An empty object names nothing, and so means that nothing is committed there. */
function partNamed(committed: Offsets, expected: ExpectedOffsets): Offsets {
  if (Object.keys(expected).length === 0) return committed;
  const parts = Object.entries(expected).map(([topic, wanted]) => {
    const isNamed = (index: string) => index in wanted || Object.keys(wanted).length === 0;
    return [topic, Object.fromEntries(Object.entries(committed[topic] ?? {}).filter(([index]) => isNamed(index)))];
  });
  return Object.fromEntries(parts);
}
