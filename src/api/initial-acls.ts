import { InvalidOptionError } from '../base/errors.js';
import {
  type Acl,
  identityOf,
  Operation,
  PatternType,
  Permission,
  ResourceType,
} from '../kafka/cluster/security/acl/acl.js';
import { Errors, errorName } from '../kafka/protocol/error-codes.js';
import type { Runtime } from './runtime.js';

const EVERY_ACL = {
  resourceTypeFilter: ResourceType.Any,
  resourceNameFilter: null,
  patternTypeFilter: PatternType.Any,
  principalFilter: null,
  hostFilter: null,
  operation: Operation.Any,
  permissionType: Permission.Any,
};

/** Resolves once every broker applies them. */
export async function createAcls(runtime: Runtime, acls: readonly Acl[]): Promise<void> {
  if (acls.length === 0) return;
  const { brokerIds } = runtime.target;
  const creations = acls.map(({ patternType, ...acl }) => ({ ...acl, resourcePatternType: patternType }));
  const creating = runtime.call(Number(brokerIds[0]), 'CreateAcls', { creations });
  const { results } = await runtime.waits.wait(creating, 'the ACLs to be created');
  const failure = results.find(({ errorCode }) => errorCode !== Errors.NONE);
  if (failure) {
    throw new InvalidOptionError('security.acls', `${errorName(failure.errorCode)}: ${failure.errorMessage}`);
  }

  async function knowsAll(brokerId: number): Promise<boolean> {
    const { resources } = await runtime.call(brokerId, 'DescribeAcls', EVERY_ACL);
    const known = new Set(
      resources.flatMap((pattern) => pattern.acls.map((acl) => identityOf({ ...pattern, ...acl }))),
    );
    return acls.every((acl) => known.has(identityOf(acl)));
  }
  const check = async () => (await Promise.all(brokerIds.map(knowsAll))).every(Boolean);
  await runtime.waits.until({ description: 'every broker to know the ACLs', check, readsClusterOnly: true });
}
