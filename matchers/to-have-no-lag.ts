import { lagOf, type PartitionLag } from '../src/api/handles/groups/group-offsets.js';
import { requireGroup } from '../src/api/handles/groups/group-state.js';
import { partitionName } from '../src/api/handles/topics/metadata.js';
import { KafkaDoubleError } from '../src/base/errors.js';
import type { WaitOptions } from '../src/sim/waits/wait-options.js';
import { assertClaim, checkOptions, type Judgement } from './support/claim.js';
import { requireSubject } from './support/subject.js';
import { counted, listed } from './support/words.js';
import type { MatcherContext, MatcherResult } from './types.js';

export async function toHaveNoLag(
  this: MatcherContext,
  received: unknown,
  options: WaitOptions = {},
): Promise<MatcherResult> {
  const matcher = 'toHaveNoLag';
  const { context, id } = requireSubject(matcher, received, 'group');
  checkOptions(options);
  const logs = context.logs.remembering();

  const judge = async (): Promise<Judgement> => {
    const lags = await lagOf(context, await requireGroup(context, id), logs);
    if (lags.length === 0) {
      throw new KafkaDoubleError(
        `The group "${id}" reads no topic that exists, so ${matcher} proves nothing. Check what its consumer subscribes to.`,
      );
    }
    const behind = lags.filter(({ records }) => records > 0);
    const holds = behind.length === 0;
    return {
      holds,
      explain: () => (holds ? listed('It has caught up:', lags, show) : listed('It is behind:', behind, show)),
    };
  };
  return assertClaim(
    this,
    { matcher, context, subject: `group "${id}"`, predicate: 'to have no lag', allowsBacklog: true, judge },
    options,
  );
}

function show(lag: PartitionLag): string {
  const position =
    lag.committed === undefined ? 'and no committed offset' : `from the committed offset ${lag.committed}`;
  return `${partitionName(lag)}: ${counted(lag.records, 'record')} ${position}`;
}
