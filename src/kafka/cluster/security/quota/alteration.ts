import { Refusal } from '../../controller/refusal.js';
import { type Entity, isEntityType, type QuotaRecord, type QuotaStore } from './quota-store.js';

export interface Alteration {
  readonly entity: readonly { readonly entityType: string; readonly entityName: string | null }[];
  readonly ops: readonly { readonly key: string; readonly value: number; readonly remove: boolean }[];
}

/** The quotas of each kind of entity, with the highest value of those that are whole numbers. */
const CLIENT_QUOTAS = new Map([
  ['producer_byte_rate', 2 ** 63],
  ['consumer_byte_rate', 2 ** 63],
  ['request_percentage', undefined],
  ['controller_mutation_rate', undefined],
]);
const IP_QUOTAS = new Map([['connection_creation_rate', 2 ** 31 - 1]]);

const ROUNDING_ERROR = 1e-6;
/** Kafka also takes any name that its resolver knows. */
const ADDRESS = /^(localhost|(25[0-5]|2[0-4]\d|1?\d?\d)(\.(25[0-5]|2[0-4]\d|1?\d?\d)){3}|[\da-f]*(:[\da-f.]*){2,7})$/i;

export function invalidQuota(problem: string): Refusal {
  return new Refusal('INVALID_REQUEST', problem);
}

/** The records that make one entity's changes, which succeed or fail together. */
export function planAlteration(quotas: QuotaStore, alteration: Alteration): QuotaRecord[] | Refusal {
  const { ops } = alteration;
  if (new Set(ops.map(({ key }) => key)).size < ops.length) return invalidQuota('A quota is named more than once.');
  const entity = entityOf(alteration);
  if (entity instanceof Refusal) return entity;
  const known = 'ip' in entity ? IP_QUOTAS : CLIENT_QUOTAS;
  const problem = ops.map(({ key, value, remove }) => !remove && valueProblem(known, key, value)).find(Boolean);
  if (problem) return invalidQuota(problem);
  return ops
    .map(({ key, value, remove }): QuotaRecord => ({ type: 'client-quota', entity, key, value: remove ? null : value }))
    .filter(({ key, value }) => value !== (quotas.value(entity, key) ?? null));
}

function entityOf({ entity: parts }: Alteration): Entity | Refusal {
  if (parts.length === 0) return invalidQuota('An entity needs a user, a client-id or an ip.');
  for (const { entityType, entityName } of parts) {
    if (!isEntityType(entityType)) return invalidQuota(`An entity is a user, client-id or ip, not '${entityType}'.`);
    if (entityName === '') return invalidQuota(`The ${entityType} must not be empty. The default is null.`);
  }
  const entity: Entity = Object.fromEntries(parts.map(({ entityType, entityName }) => [entityType, entityName]));
  if (entity.ip === undefined) return entity;
  if (Object.keys(entity).length > 1) return invalidQuota('An ip cannot be combined with a user or a client-id.');
  return entity.ip === null || ADDRESS.test(entity.ip) ? entity : invalidQuota(`'${entity.ip}' is not an IP address.`);
}

function valueProblem(known: ReadonlyMap<string, number | undefined>, key: string, value: number): string | undefined {
  if (!known.has(key)) return `This entity has no quota '${key}'. It has ${[...known.keys()].join(', ')}.`;
  if (value <= 0) return `${key} must be greater than 0.`;
  const highest = known.get(key);
  if (highest === undefined) return undefined;
  return value > highest || value % 1 > ROUNDING_ERROR ? `${key} must be a whole number up to ${highest}.` : undefined;
}
