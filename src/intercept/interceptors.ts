import type { CallProtocol } from '../base/events/call-events.js';
import { callFault, isCallProtocol } from './calls/rules.js';
import type { CallFault, CallMatch } from './calls/types.js';
import { KafkaAdapter } from './kafka/adapter.js';
import { KafkaRules } from './kafka/rules.js';
import { Silences } from './kafka/silences.js';
import { Pipeline, type PipelineClock } from './pipeline.js';
import { PointAdapter } from './points/operation.js';
import { onPoint, onStep } from './points/rules.js';
import type { RuleHost } from './rules/host.js';
import { RuleSet } from './rules/rule-set.js';
import type { ApiSelector, Fault, Match, PointMatch, StepMatch, StepName } from './rules/types.js';

interface OnTraffic {
  <A extends ApiSelector>(api: A, match?: Match<A>): Fault<A>;
  <P extends CallProtocol>(protocol: P, match?: CallMatch<P>): CallFault<P>;
}

/** The methods of `Kafka` that make rules. */
export interface RuleMethods {
  onRequest: OnTraffic;
  onResponse: OnTraffic;
  onPoint(name: string, match?: PointMatch): ReturnType<typeof onPoint>;
  onStep(step: StepName, match?: StepMatch): ReturnType<typeof onStep>;
}

export interface Interceptors {
  readonly pipeline: Pipeline;
  readonly rules: RuleSet;
  readonly ruleMethods: RuleMethods;
  readonly kafka: KafkaAdapter;
  readonly points: PointAdapter;
}

/** One cluster's pipeline, with the test's rules in it and the adapters that every cluster has. */
export function createInterceptors(
  host: RuleHost & { readonly clock: PipelineClock },
  isCalling?: (process: string) => boolean,
): Interceptors {
  const pipeline = new Pipeline(host.clock, isCalling);
  const rules = new RuleSet(host);
  const silences = new Silences(host.clock);
  const kafkaRules = new KafkaRules(rules, silences);
  pipeline.prepend(silences, ...rules.interceptors);
  const onTraffic = (phase: 'before' | 'after') =>
    ((subject: ApiSelector | CallProtocol, match?: Match) =>
      isCallProtocol(subject)
        ? callFault(rules, phase, subject, match)
        : kafkaRules[phase === 'before' ? 'onRequest' : 'onResponse'](subject, match)) as OnTraffic;
  return {
    pipeline,
    rules,
    ruleMethods: {
      onRequest: onTraffic('before'),
      onResponse: onTraffic('after'),
      onPoint: (name, match) => onPoint(rules, name, match),
      onStep: (step, match) => onStep(rules, step, match),
    },
    kafka: new KafkaAdapter(pipeline, (id) => host.history.topicName(id)),
    points: new PointAdapter(pipeline),
  };
}
