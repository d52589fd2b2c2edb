import { ResourceType } from '../../../cluster/config/resource-types.js';
import { CLUSTER, denial } from '../../../cluster/security/acl/access.js';
import { Errors } from '../../../protocol/error-codes.js';
import type { Handler } from '../../handler.js';

export const listConfigResources: Handler<'ListConfigResources'> = ({ resourceTypes }, context) => {
  const { metadata } = context.broker;
  const brokers = metadata.brokers().flatMap(({ id, fenced }) => (fenced ? [] : [String(id)]));
  const namesByType = new Map<number, Iterable<string>>([
    [ResourceType.group, metadata.configuredGroups()],
    [ResourceType.clientMetrics, metadata.clientMetrics.keys()],
    [ResourceType.loggers, brokers],
    [ResourceType.broker, brokers],
    [ResourceType.topic, Array.from(metadata.topics(), ({ name }) => name)],
  ]);
  const errorCode =
    denial(context, 'DescribeConfigs', CLUSTER)?.errorCode ??
    (resourceTypes.every((type) => namesByType.has(type)) ? undefined : Errors.UNSUPPORTED_VERSION);
  if (errorCode !== undefined) {
    context.respond({ errorCode });
    return;
  }
  // Version 0 had another name, and listed only subscriptions.
  const wanted = context.version === 0 ? [ResourceType.clientMetrics] : resourceTypes;
  const configResources = [...namesByType]
    .filter(([type]) => wanted.length === 0 || wanted.includes(type))
    .flatMap(([resourceType, names]) => Array.from(names, (resourceName) => ({ resourceType, resourceName })));
  context.respond({ configResources });
};
