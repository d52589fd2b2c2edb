import { checkInteger } from '../src/api/handles/arguments.js';
import { requireGroup } from '../src/api/handles/groups/group-state.js';
import { instability } from '../src/api/handles/groups/readiness.js';
import type { WaitOptions } from '../src/sim/waits/wait-options.js';
import { assertClaim, checkOptions, type Judgement } from './support/claim.js';
import { requireSubject } from './support/subject.js';
import { counted, listed } from './support/words.js';
import type { MatcherContext, MatcherResult } from './types.js';

export async function toBeStable(
  this: MatcherContext,
  received: unknown,
  options: WaitOptions & { members?: number } = {},
): Promise<MatcherResult> {
  const matcher = 'toBeStable';
  const { context, id } = requireSubject(matcher, received, 'group');
  checkOptions(options, 'members');
  const { members, ...waitOptions } = options;
  if (members !== undefined) checkInteger('members', members, 1);

  const judge = async (): Promise<Judgement> => {
    const group = await requireGroup(context, id);
    const reason = instability(context, group, members);
    const explain = () =>
      listed(`It ${reason ?? 'is Stable'}.`, group.members, (one) => `${one.id}: ${JSON.stringify(one.assignment)}`);
    return { holds: reason === undefined, explain };
  };
  const predicate = members === undefined ? 'to be stable' : `to be stable with ${counted(members, 'member')}`;
  return assertClaim(
    this,
    { matcher, context, subject: `group "${id}"`, predicate, allowsBacklog: true, judge },
    waitOptions,
  );
}
