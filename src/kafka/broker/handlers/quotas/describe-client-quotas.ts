import { Refusal } from '../../../cluster/controller/refusal.js';
import { CLUSTER, denial } from '../../../cluster/security/acl/access.js';
import { invalidQuota } from '../../../cluster/security/quota/alteration.js';
import { type Entity, isEntityType } from '../../../cluster/security/quota/quota-store.js';
import type { RequestBody } from '../../../protocol/apis.js';
import type { Handler } from '../../handler.js';

const MatchType = { exact: 0, default: 1, any: 2 };

type Component = RequestBody<'DescribeClientQuotas'>['components'][number];

export const describeClientQuotas: Handler<'DescribeClientQuotas'> = ({ components, strict }, context) => {
  const refusal = denial(context, 'DescribeConfigs', CLUSTER) ?? problemWith(components);
  if (refusal) return context.respond({ ...refusal, entries: null });
  const isWanted = (entity: Entity) =>
    (!strict || Object.keys(entity).length === components.length) && components.every((one) => matches(one, entity));
  const found = context.broker.metadata.quotas.all().filter(({ entity }) => isWanted(entity));
  context.respond({
    entries: found.map(({ entity, values }) => ({
      entity: Object.entries(entity).map(([entityType, entityName]) => ({ entityType, entityName })),
      values: Array.from(values, ([key, value]) => ({ key, value })),
    })),
  });
};

function matches({ entityType, matchType, match }: Component, entity: Entity): boolean {
  const name = isEntityType(entityType) ? entity[entityType] : undefined;
  return matchType === MatchType.any ? name !== undefined : name === match;
}

function problemWith(components: readonly Component[]): Refusal | undefined {
  const types = new Set<string>();
  for (const { entityType, matchType, match } of components) {
    if (entityType === '' || types.has(entityType)) return invalidQuota('Each component needs a type of its own.');
    types.add(entityType);
    if (!isEntityType(entityType)) {
      return new Refusal('UNSUPPORTED_VERSION', `An entity is a user, client-id or ip, not '${entityType}'.`);
    }
    if (!Object.values(MatchType).includes(matchType)) return invalidQuota(`There is no match type ${matchType}.`);
    if ((matchType === MatchType.exact) === (match === null)) {
      return invalidQuota('An exact match needs a name, and no other may have one.');
    }
  }
  return types.has('ip') && types.size > 1
    ? invalidQuota('An ip cannot be combined with a user or a client-id.')
    : undefined;
}
