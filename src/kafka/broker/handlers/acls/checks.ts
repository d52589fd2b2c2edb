import { Refusal } from '../../../cluster/controller/refusal.js';
import { type Asker, authorizerOf, CLUSTER, denial } from '../../../cluster/security/acl/access.js';
import { type Acl, Operation, PatternType, Permission, ResourceType } from '../../../cluster/security/acl/acl.js';

/** Kafka's bound on the metadata records that one request may cause. */
export const MAX_CHANGES = 10_000;
export const UNREADABLE = 'an ACL or a filter has the code 0, which stands for nothing';

const NO_AUTHORIZER = new Refusal('SECURITY_DISABLED', 'No Authorizer is configured.');
const CODES = {
  resourceType: ResourceType,
  patternType: PatternType,
  operation: Operation,
  permissionType: Permission,
};
const CODED_FIELDS = Object.keys(CODES) as (keyof typeof CODES)[];

type Codes = Pick<Acl, keyof typeof CODES>;

/** Kafka takes such a request for malformed, before it looks at who sent it. */
export function isUnreadable(codes: Codes): boolean {
  return CODED_FIELDS.some((field) => codes[field] === 0);
}

export function unknownCode(codes: Codes): Refusal | undefined {
  const field = CODED_FIELDS.find((name) => !Object.values<number>(CODES[name]).includes(codes[name]));
  return field && new Refusal('INVALID_REQUEST', `There is no ${field} ${codes[field]}.`);
}

/** Why none of the request is looked at. */
export function refusalOfAll(asker: Asker, action: 'Alter' | 'Describe'): Refusal | undefined {
  return authorizerOf(asker.broker) ? denial(asker, action, CLUSTER) : NO_AUTHORIZER;
}
