import { anomaliesOf } from '../src/api/anomalies.js';
import { checkChoice, invalid } from '../src/api/handles/arguments.js';
import { KafkaDoubleError } from '../src/base/errors.js';
import { ANOMALY_KINDS } from '../src/history/anomalies/anomaly.js';
import { describeAnomalies } from '../src/history/anomalies/describe-anomalies.js';
import { assertClaim, checkOptions, type Judgement } from './support/claim.js';
import { requireCluster } from './support/cluster.js';
import type { AnomalyOptions, MatcherContext, MatcherResult } from './types.js';

export async function toHaveNoAnomalies(
  this: MatcherContext,
  received: unknown,
  options: AnomalyOptions = {},
): Promise<MatcherResult> {
  const matcher = 'toHaveNoAnomalies';
  const { context } = requireCluster(matcher, received);
  checkOptions(options, 'ignore');
  const { ignore = [], ...waitOptions } = options;
  if (!Array.isArray(ignore)) throw invalid('ignore', "a list, such as ['aborted-read']", ignore);
  for (const [index, kind] of ignore.entries()) checkChoice(`ignore[${index}]`, kind, ANOMALY_KINDS);
  if (ANOMALY_KINDS.every((kind) => ignore.includes(kind))) throw invalid('ignore', 'some kind left to check', ignore);

  const judge = async (): Promise<Judgement> => {
    const found = await anomaliesOf(context.admin);
    if (!found) {
      throw new KafkaDoubleError(
        `Nothing was ever written or consumed, so ${matcher} proves nothing. Is the app running?`,
      );
    }
    const anomalies = found.filter(({ kind }) => !ignore.includes(kind));
    if (anomalies.length === 0) return { holds: true, explain: () => 'It has none.' };
    return { holds: false, isFinal: true, explain: () => describeAnomalies(anomalies).join('\n') };
  };
  const claim = { matcher, context, subject: 'the history', predicate: 'to have no anomalies', judge };
  return assertClaim(this, claim, waitOptions);
}
