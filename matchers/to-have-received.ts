import { requireGroup } from '../src/api/handles/groups/group-state.js';
import { requireKnownTopic } from '../src/api/handles/topics/metadata.js';
import { KafkaDoubleError } from '../src/base/errors.js';
import { ReceivedRequests } from '../src/intercept/kafka/received.js';
import type { ApiSelector } from '../src/intercept/rules/types.js';
import type { WaitOptions } from '../src/sim/waits/wait-options.js';
import { assertClaim, checkOptions, type Judgement } from './support/claim.js';
import { requireCluster } from './support/cluster.js';
import { counted } from './support/words.js';
import type { MatcherContext, MatcherResult } from './types.js';

export async function toHaveReceived(
  this: MatcherContext,
  received: unknown,
  api: ApiSelector,
  match: unknown = {},
  options: WaitOptions = {},
): Promise<MatcherResult> {
  const matcher = 'toHaveReceived';
  const { names, context } = requireCluster(matcher, received);
  const requests = new ReceivedRequests(api, match, names);
  checkOptions(options);

  // No request matches a misspelt name, which would make a claim of none true.
  const requireKnownNames = async () => {
    const { topic, group, process } = requests.criteria;
    if (topic !== undefined) await requireKnownTopic(context.admin, topic);
    if (group !== undefined) await requireGroup(context, group);
    if (process !== undefined && !names.hasProcess(process)) {
      throw new KafkaDoubleError(`No process is called "${process}". Give it that name in run() or spawn().`);
    }
  };
  const judge = async (): Promise<Judgement> => {
    const { count, nearMisses } = requests.countIn(context.runtime.history);
    const { times } = requests;
    if (count === 0) await requireKnownNames();
    const explain = () => {
      const others = nearMisses.lines();
      return [
        `${counted(count, 'request')} matched.`,
        ...(others.length > 0 ? ['These did not:', ...others] : []),
      ].join('\n');
    };
    if (times === undefined) return { holds: count > 0, explain };
    return { holds: count === times, isFinal: count > times, explain };
  };
  const predicate = `to have received ${requests.text}`;
  return assertClaim(
    this,
    { matcher, context, subject: 'the cluster', predicate, claimsAbsence: requests.times === 0, judge },
    options,
  );
}
