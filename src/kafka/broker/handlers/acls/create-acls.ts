import type { Controller } from '../../../cluster/controller/controller.js';
import { Refusal } from '../../../cluster/controller/refusal.js';
import { atController } from '../../../cluster/security/acl/access.js';
import {
  type Acl,
  CLUSTER_NAME,
  identityOf,
  Operation,
  PatternType,
  Permission,
  ResourceType,
} from '../../../cluster/security/acl/acl.js';
import type { Handler } from '../../handler.js';
import { forward } from '../cluster/forward.js';
import { isUnreadable, MAX_CHANGES, refusalOfAll, UNREADABLE, unknownCode } from './checks.js';

/** Kafka trips over these, and fails the whole request. */
const FILTER_AS_ACL = new Refusal('UNKNOWN_SERVER_ERROR', 'ANY and MATCH are for filters, and no ACL can have them.');
const TOO_MANY = new Refusal('POLICY_VIOLATION', `One request may create ${MAX_CHANGES} ACLs.`);

/** Its message is the schema's default, which is empty and not null. */
const CREATED = { errorCode: 0, errorMessage: '' };

export const createAcls: Handler<'CreateAcls'> = ({ creations }, context) => {
  const acls: Acl[] = creations.map(({ resourcePatternType: patternType, ...rest }) => ({ ...rest, patternType }));
  if (acls.some(isUnreadable)) return context.closeConnection(UNREADABLE);
  const refuse = (refusal: Refusal) => ({ results: acls.map(() => ({ ...refusal })) });
  forward(
    context,
    (controller) => {
      const refusal = refusalOfAll(atController(controller, context), 'Alter');
      if (refusal) return refuse(refusal);
      if (acls.some(isFilter)) return refuse(FILTER_AS_ACL);
      const problems = acls.map(problemWith);
      const outcome = store(
        controller,
        acls.filter((_, index) => !problems[index]),
      );
      return { results: problems.map((problem) => ({ ...(problem ?? outcome ?? CREATED) })) };
    },
    refuse,
  );
};

function isFilter({ resourceType, patternType, operation, permissionType }: Acl): boolean {
  return (
    resourceType === ResourceType.Any ||
    patternType === PatternType.Any ||
    patternType === PatternType.Match ||
    operation === Operation.Any ||
    permissionType === Permission.Any
  );
}

function problemWith(acl: Acl): Refusal | undefined {
  const invalid = (problem: string) => new Refusal('INVALID_REQUEST', problem);
  if (acl.resourceType === ResourceType.Cluster && acl.resourceName !== CLUSTER_NAME) {
    return invalid(`The cluster's name in an ACL is always '${CLUSTER_NAME}'.`);
  }
  if (acl.resourceName === '') return invalid("The resource needs a name. '*' stands for all.");
  if (!acl.principal.includes(':')) return invalid(`A principal needs its type, as in 'User:${acl.principal}'.`);
  return unknownCode(acl);
}

/** Creating an ACL that exists does nothing. */
function store(controller: Controller, acls: readonly Acl[]): Refusal | undefined {
  const added = new Map(acls.map((acl) => [identityOf(acl), acl]));
  for (const existing of controller.image.acls.all()) added.delete(identityOf(existing));
  if (added.size > MAX_CHANGES) return TOO_MANY;
  controller.commit(Array.from(added.values(), (acl) => ({ type: 'acl', id: controller.log.random.kafkaUuid(), acl })));
  return undefined;
}
