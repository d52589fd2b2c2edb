import type { BrokerNode } from '../../../cluster/broker-node.js';
import {
  type ConfigEntry,
  describeBrokerConfig,
  describeClusterConfig,
  describeGroupConfig,
  describeLoggers,
  describeSubscription,
  describeTopicConfig,
} from '../../../cluster/config/describe.js';
import { Refusal } from '../../../cluster/controller/refusal.js';
import { denial } from '../../../cluster/security/acl/access.js';
import type { Handler } from '../../handler.js';
import { aclResourceOf, type Resource, scopeOf, unknownTypeRefusal } from './resources.js';

/** Enough for 10,000 topics. Ten bytes ask for all of a broker's settings, and a request may repeat them. */
const MAX_DESCRIBED = 400_000;
const TOO_MANY = new Refusal('POLICY_VIOLATION', `kafka-double describes ${MAX_DESCRIBED} settings in one request.`);

export const describeConfigs: Handler<'DescribeConfigs'> = ({ resources, includeSynonyms }, context) => {
  const refusalOfAll = unknownTypeRefusal(resources, context.broker.release);
  const judged = resources.map((resource) => ({
    resource,
    refusal: refusalOfAll ?? denial(context, 'DescribeConfigs', aclResourceOf(resource)),
  }));
  // Kafka answers those that are denied last.
  judged.sort((a, b) => Number(Boolean(a.refusal)) - Number(Boolean(b.refusal)));
  const known = new Map<string, ConfigEntry[] | Refusal>();
  function describeOnce(resource: Resource): ConfigEntry[] | Refusal {
    const key = `${resource.resourceType} ${resource.resourceName}`;
    const entries = known.get(key) ?? entriesOf(resource, context.broker);
    known.set(key, entries);
    return entries;
  }
  let described = 0;
  const results = judged.map(({ resource: { configurationKeys, ...resource }, refusal }) => {
    const entries = refusal ?? (described < MAX_DESCRIBED ? describeOnce(resource) : TOO_MANY);
    if (entries instanceof Refusal) return { ...resource, ...entries };
    described += entries.length;
    const keys = new Set(configurationKeys);
    const wanted = keys.size > 0 ? entries.filter(({ name }) => keys.has(name)) : entries;
    return { ...resource, configs: includeSynonyms ? wanted : wanted.map((entry) => ({ ...entry, synonyms: [] })) };
  });
  context.respond({ results });
};

function entriesOf(resource: Resource, { id, config, host, loggers, metadata }: BrokerNode): ConfigEntry[] | Refusal {
  const scope = scopeOf(resource, id);
  if (scope instanceof Refusal) return scope;
  if (scope === 'cluster') return describeClusterConfig(config);
  if (scope === 'broker') return describeBrokerConfig(config);
  if (scope === 'loggers') return describeLoggers(loggers);
  if (scope === 'group') return describeGroupConfig(config, host.groupConfig(resource.resourceName));
  if (scope === 'client-metrics') return describeSubscription(metadata.clientMetrics.get(resource.resourceName) ?? {});
  const topic = metadata.topic(resource.resourceName);
  return topic ? describeTopicConfig(config, topic.overrides) : new Refusal('UNKNOWN_TOPIC_OR_PARTITION', '');
}
