import type { Settings } from '../../config/setting.js';
import { OWN_PRINCIPAL } from '../listeners.js';
import {
  type Acl,
  type Action,
  covers,
  EVERY_USER,
  Operation,
  PatternType,
  Permission,
  type Resource,
  ResourceType,
  WILDCARD,
} from './acl.js';
import type { AclStore } from './acl-store.js';

export const STANDARD_AUTHORIZER = 'org.apache.kafka.metadata.authorizer.StandardAuthorizer';
export const SUPER_USERS = 'super.users';
export const ALLOW_IF_NO_ACL = 'allow.everyone.if.no.acl.found';

/** Allowing one of these allows the key too. Denying one does not deny it. */
const IMPLIED_BY: Partial<Record<Action, readonly number[]>> = {
  Describe: [Operation.Read, Operation.Write, Operation.Delete, Operation.Alter],
  DescribeConfigs: [Operation.AlterConfigs],
};

/** Kafka tries a topic of this name before it looks through the ACLs, so a default that allows is enough. */
const PROBE_TOPIC = 'hardcode';

export interface Subject {
  readonly principal: string;
  /** As Kafka shows it: `/127.0.0.1`. */
  readonly clientHost: string;
}

export function superUsersIn(settings: Settings): string[] {
  return (settings[SUPER_USERS] ?? '').split(';').flatMap((name) => name.trim() || []);
}

/** Decides as Kafka's StandardAuthorizer does. */
export class Authorizer {
  private readonly superUsers: ReadonlySet<string>;
  private readonly allowsUnguarded: boolean;

  constructor(
    staticSettings: Settings,
    private readonly acls: AclStore,
  ) {
    this.superUsers = new Set([OWN_PRINCIPAL, ...superUsersIn(staticSettings)]);
    this.allowsUnguarded = staticSettings[ALLOW_IF_NO_ACL]?.trim().toLowerCase() === 'true';
  }

  allows(subject: Subject, action: Action, { type, name }: Resource): boolean {
    if (this.superUsers.has(subject.principal)) return true;
    const acls = this.acls.index.find(ResourceType[type], name, subject.principal, subject.clientHost.slice(1));
    if (!acls) return this.allowsUnguarded;
    let isAllowed = false;
    for (const acl of acls) {
      if (acl.permissionType === Permission.Allow) {
        isAllowed ||= names(acl, action) || IMPLIED_BY[action]?.includes(acl.operation) === true;
      } else if (names(acl, action)) return false;
    }
    return isAllowed;
  }

  /** Whether some pattern of topics is allowed that no denial takes in whole. The topics need not exist. */
  allowsWritingSomeTopic(subject: Subject): boolean {
    if (this.allows(subject, 'Write', { type: 'Topic', name: PROBE_TOPIC })) return true;
    const relevant = [...this.acls.all()].filter(
      (acl) => acl.resourceType === ResourceType.Topic && concerns(acl, subject) && names(acl, 'Write'),
    );
    const denials = relevant.filter(({ permissionType }) => permissionType === Permission.Deny);
    return relevant.some(
      (acl) => acl.permissionType === Permission.Allow && !denials.some((denial) => swallows(denial, acl)),
    );
  }
}

function concerns({ principal, host }: Acl, subject: Subject): boolean {
  const isPrincipal = principal === subject.principal || principal === EVERY_USER;
  return isPrincipal && (host === WILDCARD || `/${host}` === subject.clientHost);
}

function names({ operation }: Acl, action: Action): boolean {
  return operation === Operation.All || operation === Operation[action];
}

function swallows(denial: Acl, grant: Acl): boolean {
  if (isWildcard(denial)) return true;
  if (isWildcard(grant)) return false;
  const isNarrower = denial.patternType === PatternType.Literal && grant.patternType === PatternType.Prefixed;
  return !isNarrower && covers(denial, grant.resourceName);
}

function isWildcard({ patternType, resourceName }: Acl): boolean {
  return patternType === PatternType.Literal && resourceName === WILDCARD;
}
