import { ResourceType } from '../../../cluster/config/resource-types.js';
import { Refusal } from '../../../cluster/controller/refusal.js';
import { topicNameProblem } from '../../../cluster/controller/topic-names.js';
import type { Release } from '../../../cluster/releases/release.js';
import { CLUSTER, onGroup, onTopic } from '../../../cluster/security/acl/access.js';

export interface Resource {
  readonly resourceType: number;
  readonly resourceName: string;
}

export type Scope = 'topic' | 'group' | 'cluster' | 'broker' | 'loggers' | 'client-metrics';

/** Whose settings a resource of a known type means. A broker speaks only for itself, and a broker without a name is the cluster. */
export function scopeOf(resource: Resource, brokerId: number): Scope | Refusal {
  const { resourceType, resourceName } = resource;
  const invalid = (problem: string) => new Refusal('INVALID_REQUEST', problem);
  if (resourceType === ResourceType.topic) {
    const problem = topicNameProblem(resourceName);
    return problem ? new Refusal('INVALID_TOPIC_EXCEPTION', problem) : 'topic';
  }
  if (resourceType === ResourceType.group) return resourceName ? 'group' : invalid('A group must be named.');
  if (resourceType === ResourceType.clientMetrics) {
    return resourceName ? 'client-metrics' : invalid('A subscription must be named.');
  }
  if (resourceType === ResourceType.broker && resourceName === '') return 'cluster';
  if (!/^\+?\d+$/.test(resourceName) || Number(resourceName) !== brokerId) {
    return invalid(`This is broker ${brokerId}, which cannot answer for broker '${resourceName}'.`);
  }
  return resourceType === ResourceType.broker ? 'broker' : 'loggers';
}

/** What an ACL must name for a resource's settings. */
export function aclResourceOf({ resourceType, resourceName }: Resource): ReturnType<typeof onTopic> {
  if (resourceType === ResourceType.topic) return onTopic(resourceName);
  return resourceType === ResourceType.group ? onGroup(resourceName) : CLUSTER;
}

export function unknownTypeRefusal(resources: readonly Resource[], release: Release): Refusal | undefined {
  const known: number[] = Object.values(ResourceType).filter(
    (type) => type !== ResourceType.group || release.hasGroupSettings,
  );
  const unknown = resources.find(({ resourceType }) => !known.includes(resourceType));
  return unknown && new Refusal('INVALID_REQUEST', `There is no resource type ${unknown.resourceType}.`);
}
