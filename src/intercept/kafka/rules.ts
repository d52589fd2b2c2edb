import { inspect } from 'node:util';
import type { ErrorName } from '../../kafka/protocol/error-codes.js';
import { fail } from '../effects.js';
import type { Trigger, Verb } from '../rules/armed-rule.js';
import type { RuleHost } from '../rules/host.js';
import { formatArguments } from '../rules/match.js';
import { describeAbsence } from '../rules/near-misses.js';
import type { RuleSet } from '../rules/rule-set.js';
import type { ApiSelector, Fault, Match, SeenRequest } from '../rules/types.js';
import { disconnectVerb, interruptions } from '../rules/verbs.js';
import { checkError } from './failing/check-error.js';
import { isKafka, type KafkaInterception } from './operation.js';
import type { Scope } from './parts/parts.js';
import { checkRequestMatch, requestDifference, seenRequest } from './request-match.js';
import type { Silences } from './silences.js';

/** Makes the rules on Kafka's requests and responses. */
export class KafkaRules {
  constructor(
    private readonly rules: RuleSet,
    private readonly silences: Silences,
  ) {}

  onRequest<A extends ApiSelector>(api: A, match: Match<A> = {}): Fault<A> {
    return this.fault('before', api, match) as Fault<A>;
  }

  onResponse<A extends ApiSelector>(api: A, match: Match<A> = {}): Fault<A> {
    return this.fault('after', api, match) as Fault<A>;
  }

  private fault(phase: 'before' | 'after', api: ApiSelector, match: unknown): Fault {
    const trigger = requestTrigger(this.rules.host, phase, api, match);
    const arm = this.rules.on(trigger);
    return {
      ...interruptions(this.rules.host, arm),
      fail: (error) => arm(() => failVerb(api, trigger.criteria, error)),
      drop: () => arm(() => dropVerb(this.silences)),
      disconnect: () => arm(disconnectVerb),
    };
  }
}

function requestTrigger(
  host: RuleHost,
  phase: 'before' | 'after',
  api: ApiSelector,
  match: unknown,
): Trigger<KafkaInterception, SeenRequest> {
  const criteria = checkRequestMatch(api, match, host, phase === 'after' ? ['Produce', 'Fetch'] : ['Produce']);
  return {
    text: `${phase === 'before' ? 'onRequest' : 'onResponse'}(${formatArguments(api, criteria)})`,
    phase,
    criteria,
    concerns: (at): at is KafkaInterception => isKafka(at) && (api === '*' || at.operation.name === api),
    difference: ({ operation, answer }) => requestDifference(criteria, operation, answer),
    seen: ({ operation }) => seenRequest(operation),
    absence() {
      const sent = host.history.events().flatMap((event) => (event.type === 'request' ? [event.api] : []));
      const what = api === '*' ? 'request' : `${api} request`;
      return describeAbsence(`No ${what} ${phase === 'before' ? 'came' : 'was answered'}`, 'Clients sent', sent);
    },
  };
}

function dropVerb(silences: Silences): Verb<KafkaInterception> {
  return {
    text: 'drop()',
    obstacle: ({ phase, operation }) =>
      phase === 'after' && !operation.expectsAnswer ? 'with acks=0 there is no response to drop' : undefined,
    act: (at) => silences.drop(at),
  };
}

function failVerb(api: ApiSelector, scope: Scope, error: ErrorName): Verb<KafkaInterception> {
  checkError(api, error, scope);
  return {
    text: `fail(${inspect(error)})`,
    obstacle: ({ operation }) => operation.obstacleTo({ error, scope }),
    act: (at) => fail(at, { error, scope }),
  };
}
