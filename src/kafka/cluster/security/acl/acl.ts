// Kafka's codes. Zero is none of them, and `Any` and `Match` occur only in filters.

export const ResourceType = {
  Any: 1,
  Topic: 2,
  Group: 3,
  Cluster: 4,
  TransactionalId: 5,
  DelegationToken: 6,
  User: 7,
} as const;

export const PatternType = { Any: 1, Match: 2, Literal: 3, Prefixed: 4 } as const;

export const Permission = { Any: 1, Deny: 2, Allow: 3 } as const;

export const Operation = {
  Any: 1,
  All: 2,
  Read: 3,
  Write: 4,
  Create: 5,
  Delete: 6,
  Alter: 7,
  Describe: 8,
  ClusterAction: 9,
  DescribeConfigs: 10,
  AlterConfigs: 11,
  IdempotentWrite: 12,
  CreateTokens: 13,
  DescribeTokens: 14,
  TwoPhaseCommit: 15,
} as const;

export type ResourceKind = Exclude<keyof typeof ResourceType, 'Any'>;
export type Action = Exclude<keyof typeof Operation, 'Any' | 'All'>;

export interface Resource {
  readonly type: ResourceKind;
  readonly name: string;
}

/** With the fields and the codes of Kafka's AccessControlEntryRecord. */
export interface Acl {
  readonly resourceType: number;
  readonly resourceName: string;
  readonly patternType: number;
  readonly principal: string;
  readonly host: string;
  readonly operation: number;
  readonly permissionType: number;
}

export const WILDCARD = '*';
export const EVERY_USER = 'User:*';
export const CLUSTER_NAME = 'kafka-cluster';

/** What can be done to each kind of resource. */
export const ACTIONS: Readonly<Record<ResourceKind, readonly Action[]>> = {
  Topic: ['Read', 'Write', 'Create', 'Delete', 'Alter', 'Describe', 'DescribeConfigs', 'AlterConfigs'],
  Group: ['Read', 'Delete', 'Describe', 'DescribeConfigs', 'AlterConfigs'],
  Cluster: ['Create', 'Alter', 'Describe', 'ClusterAction', 'DescribeConfigs', 'AlterConfigs', 'IdempotentWrite'],
  TransactionalId: ['Write', 'Describe', 'TwoPhaseCommit'],
  DelegationToken: ['Describe'],
  User: ['CreateTokens', 'DescribeTokens'],
};

/** Whether an ACL's pattern takes in a resource of its type that has this name. */
export function covers({ patternType, resourceName }: Acl, name: string): boolean {
  if (patternType === PatternType.Prefixed) return name.startsWith(resourceName);
  return resourceName === name || resourceName === WILDCARD;
}

/** Equal for ACLs that say the same. */
export function identityOf(acl: Acl): string {
  const { resourceType, resourceName, patternType, principal, host, operation, permissionType } = acl;
  return JSON.stringify([resourceType, resourceName, patternType, principal, host, operation, permissionType]);
}
