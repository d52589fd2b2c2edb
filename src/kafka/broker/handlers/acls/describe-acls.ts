import type { Acl } from '../../../cluster/security/acl/acl.js';
import { codesOf, matches } from '../../../cluster/security/acl/filter.js';
import type { Handler } from '../../handler.js';
import { isUnreadable, refusalOfAll, UNREADABLE } from './checks.js';

type Pattern = Pick<Acl, 'resourceType' | 'resourceName' | 'patternType'>;

export const describeAcls: Handler<'DescribeAcls'> = (filter, context) => {
  if (isUnreadable(codesOf(filter))) return context.closeConnection(UNREADABLE);
  const refusal = refusalOfAll(context, 'Describe');
  if (refusal) return context.respond({ ...refusal });
  const resources = new Map<string, Pattern & { acls: Omit<Acl, keyof Pattern>[] }>();
  for (const acl of context.broker.metadata.acls.all()) {
    if (!matches(filter, acl)) continue;
    const { resourceType, resourceName, patternType, ...entry } = acl;
    const key = `${resourceType} ${patternType} ${resourceName}`;
    const resource = resources.get(key) ?? { resourceType, resourceName, patternType, acls: [] };
    resources.set(key, resource);
    resource.acls.push(entry);
  }
  context.respond({ resources: [...resources.values()] });
};
