import { type Acl, covers, Operation, PatternType, Permission, ResourceType } from './acl.js';

/** As DescribeAcls and DeleteAcls have it. `null` and `Any` match everything. */
export interface AclFilter {
  readonly resourceTypeFilter: number;
  readonly resourceNameFilter: string | null;
  readonly patternTypeFilter: number;
  readonly principalFilter: string | null;
  readonly hostFilter: string | null;
  readonly operation: number;
  readonly permissionType: number;
}

/** Only `Match` reads wildcards and prefixes, and only in the resource's name. All else is compared as it stands. */
export function matches(filter: AclFilter, acl: Acl): boolean {
  return (
    fits(filter.resourceTypeFilter, ResourceType.Any, acl.resourceType) &&
    fits(filter.operation, Operation.Any, acl.operation) &&
    fits(filter.permissionType, Permission.Any, acl.permissionType) &&
    fits(filter.principalFilter, null, acl.principal) &&
    fits(filter.hostFilter, null, acl.host) &&
    matchesPattern(filter, acl)
  );
}

function matchesPattern({ patternTypeFilter, resourceNameFilter: name }: AclFilter, acl: Acl): boolean {
  if (patternTypeFilter === PatternType.Match) return name === null || covers(acl, name);
  return fits(patternTypeFilter, PatternType.Any, acl.patternType) && fits(name, null, acl.resourceName);
}

function fits<T>(wanted: T, anything: T, actual: T): boolean {
  return wanted === anything || wanted === actual;
}

export function codesOf({ resourceTypeFilter, patternTypeFilter, operation, permissionType }: AclFilter) {
  return { resourceType: resourceTypeFilter, patternType: patternTypeFilter, operation, permissionType };
}
