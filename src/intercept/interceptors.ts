import { KafkaAdapter } from './kafka/adapter.js';
import { KafkaRules } from './kafka/rules.js';
import { Silences } from './kafka/silences.js';
import { Pipeline, type PipelineClock } from './pipeline.js';
import { PointAdapter } from './points/operation.js';
import { onPoint, onStep } from './points/rules.js';
import type { RuleHost } from './rules/host.js';
import { RuleSet } from './rules/rule-set.js';
import type { PointMatch, StepMatch, StepName } from './rules/types.js';

/** The methods of `Kafka` that make rules. */
export interface RuleMethods extends Pick<KafkaRules, 'onRequest' | 'onResponse'> {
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
export function createInterceptors(host: RuleHost & { readonly clock: PipelineClock }): Interceptors {
  const pipeline = new Pipeline(host.clock);
  const rules = new RuleSet(host);
  const silences = new Silences(host.clock);
  const kafkaRules = new KafkaRules(rules, silences);
  pipeline.prepend(silences, ...rules.interceptors);
  return {
    pipeline,
    rules,
    ruleMethods: {
      onRequest: (api, match) => kafkaRules.onRequest(api, match),
      onResponse: (api, match) => kafkaRules.onResponse(api, match),
      onPoint: (name, match) => onPoint(rules, name, match),
      onStep: (step, match) => onStep(rules, step, match),
    },
    kafka: new KafkaAdapter(pipeline, (id) => host.history.topicName(id)),
    points: new PointAdapter(pipeline),
  };
}
