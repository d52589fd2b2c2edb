import { isIP } from 'node:net';
import { InvalidOptionError } from '../base/errors.js';
import {
  ACTIONS,
  type Acl,
  type Action,
  CLUSTER_NAME,
  Operation,
  PatternType,
  Permission,
  type ResourceKind,
  ResourceType,
  WILDCARD,
} from '../kafka/cluster/security/acl/acl.js';
import {
  ALLOW_IF_NO_ACL,
  STANDARD_AUTHORIZER,
  SUPER_USERS,
  superUsersIn,
} from '../kafka/cluster/security/acl/authorizer.js';
import type { Security } from '../kafka/cluster/security/listeners.js';
import { checkChoice, checkKeys, invalid, isObject } from './handles/arguments.js';
import { type UserCheck, userCheck } from './security/user-check.js';

type OneOrMore<T> = T | readonly T[];
type AclOperation = Exclude<Action, 'CreateTokens' | 'DescribeTokens'> | 'All';
/** A name, `'*'` for all, or every name that starts with a prefix. */
type NamePattern = string | { prefix: string };

/** Allows or denies some operations to some users, on resources of one kind. */
export interface AclOption {
  /** As in `security.users`, a certificate's subject, `'ANONYMOUS'`, or `'*'` for all. */
  user: OneOrMore<string>;
  allow?: OneOrMore<AclOperation>;
  deny?: OneOrMore<AclOperation>;
  topic?: OneOrMore<NamePattern>;
  group?: OneOrMore<NamePattern>;
  transactionalId?: OneOrMore<NamePattern>;
  cluster?: true;
  /** The client's IP address. Default: any. */
  host?: string;
}

type Config = Readonly<Record<string, string>>;

const AUTHORIZER = 'authorizer.class.name';
/** Those of older and of Confluent's brokers, which go by the same ACLs. */
const OTHER_ACL_AUTHORIZERS = [
  'kafka.security.auth.SimpleAclAuthorizer',
  'kafka.security.authorizer.AclAuthorizer',
  'io.confluent.kafka.security.authorizer.ConfluentServerAuthorizer',
  'io.confluent.kafka.security.authorizer.ConfluentKafkaAuthorizer',
  'io.confluent.kafka.security.ldap.authorizer.LdapAuthorizer',
];
const KINDS = { topic: 'Topic', group: 'Group', transactionalId: 'TransactionalId', cluster: 'Cluster' } as const;
const RESOURCE_KEYS = Object.keys(KINDS) as (keyof typeof KINDS)[];
const EXAMPLE = "{ user: 'alice', allow: 'Read', topic: 'orders' }";

/** The ACLs that a cluster starts with, and the settings to lay over `config`. */
export function readAcls(
  { acls: given = false, superUsers }: { acls?: unknown; superUsers?: unknown },
  security: Security,
  config: Config,
): { config: Config; acls: Acl[] } {
  const checkUser = userCheck(security, config);
  if (typeof given !== 'boolean' && !Array.isArray(given)) {
    throw invalid('security.acls', `true, or a list such as [${EXAMPLE}]`, given);
  }
  const settings: Record<string, string> = given && !config[AUTHORIZER] ? { [AUTHORIZER]: STANDARD_AUTHORIZER } : {};
  if (superUsers !== undefined) {
    if (!given && !config[AUTHORIZER]) {
      throw new InvalidOptionError('security.superUsers', 'it would do nothing without "acls". Add acls: true.');
    }
    settings[SUPER_USERS] = [...superUsersIn(config), ...readSuperUsers(superUsers, checkUser)].join(';');
  }
  const rules: unknown[] = Array.isArray(given) ? given : [];
  return {
    config: settings,
    acls: rules.flatMap((rule, index) => readRule(`security.acls[${index}]`, rule, checkUser)),
  };
}

/** `config` for a broker of today's, which has one authorizer for ACLs. */
export function withStandardAuthorizer(config: Config): Config {
  const isOther = OTHER_ACL_AUTHORIZERS.includes(String(config[AUTHORIZER]).trim());
  return isOther ? { ...config, [AUTHORIZER]: STANDARD_AUTHORIZER } : config;
}

/** For the authorizer's settings, which Kafka's tables do not describe. `config` includes what `readAcls` gave. */
export function checkAuthorizerSettings(config: Config, { mustAct }: { mustAct: boolean }): void {
  const refuse = (problem: string) => new InvalidOptionError('config', problem);
  const authorizer = config[AUTHORIZER]?.trim();
  const bare = superUsersIn(config).find((principal) => !principal.includes(':'));
  if (bare) throw refuse(`"${SUPER_USERS}" takes principals such as "User:${bare}", with ";" between them.`);
  if (!/^(true|false)$/i.test(config[ALLOW_IF_NO_ACL]?.trim() ?? 'false')) {
    throw refuse(`"${ALLOW_IF_NO_ACL}" must be true or false, not "${config[ALLOW_IF_NO_ACL]}".`);
  }
  const idle = authorizer
    ? undefined
    : [SUPER_USERS, ALLOW_IF_NO_ACL].find((key) => !/^(false)?$/i.test(config[key]?.trim() ?? ''));
  if (mustAct && idle) throw refuse(`"${idle}" would do nothing without an authorizer. Add security: { acls: true }.`);
  if (mustAct && authorizer && authorizer !== STANDARD_AUTHORIZER) {
    throw refuse(
      `The double cannot run ${authorizer}. Its only "${AUTHORIZER}" is Kafka's own, ${STANDARD_AUTHORIZER}.`,
    );
  }
}

function readSuperUsers(given: unknown, checkUser: UserCheck): string[] {
  const isName = (name: unknown) => typeof name === 'string' && /^[^;]+$/.test(name) && name !== WILDCARD;
  if (!Array.isArray(given) || !given.every(isName)) {
    throw invalid('security.superUsers', "a list of user names without ';', such as ['admin']", given);
  }
  for (const user of given) checkUser('security.superUsers', user);
  return given.map(principalOf);
}

function readRule(option: string, rule: unknown, checkUser: UserCheck): Acl[] {
  if (!isObject(rule)) throw invalid(option, `an ACL such as ${EXAMPLE}`, rule);
  checkKeys(option, rule, ['user', 'allow', 'deny', ...RESOURCE_KEYS, 'host']);
  const verb = theOneOf(option, rule, ['allow', 'deny']);
  const key = theOneOf(option, rule, RESOURCE_KEYS);
  const common = {
    resourceType: ResourceType[KINDS[key]],
    permissionType: verb === 'allow' ? Permission.Allow : Permission.Deny,
    host: readHost(`${option}.host`, rule.host ?? WILDCARD),
  };
  const users = listOf(rule.user).map((user) => readText(`${option}.user`, user, "a name, or '*'"));
  const operations = listOf(rule[verb]).map((name) => readOperation(`${option}.${verb}`, name, KINDS[key]));
  const patterns = listOf(rule[key]).map((name) => readPattern(`${option}.${key}`, name, KINDS[key]));
  for (const user of users) checkUser(`${option}.user`, user);
  return users
    .map(principalOf)
    .flatMap((principal) =>
      patterns.flatMap((pattern) => operations.map((operation) => ({ ...common, ...pattern, principal, operation }))),
    );
}

function theOneOf<Key extends string>(option: string, rule: Record<string, unknown>, keys: readonly Key[]): Key {
  const [key, another] = keys.filter((candidate) => rule[candidate] !== undefined);
  if (key && !another) return key;
  throw invalid(option, `exactly one of ${keys.join(', ')}`, rule);
}

/** An empty list is left to be refused as an item. */
function listOf(given: unknown): unknown[] {
  return Array.isArray(given) && given.length > 0 ? given : [given];
}

function readText(option: string, given: unknown, expected: string): string {
  if (typeof given === 'string' && given !== '') return given;
  throw invalid(option, expected, given);
}

/** Kafka compares it as text with the client's address, so a name would never match. */
function readHost(option: string, given: unknown): string {
  if (typeof given === 'string' && (given === WILDCARD || isIP(given))) return given;
  throw invalid(option, "an IP address such as '127.0.0.1'", given);
}

function principalOf(user: string): string {
  return user.startsWith('User:') ? user : `User:${user}`;
}

function readOperation(option: string, given: unknown, kind: ResourceKind): number {
  checkChoice(option, given, [...ACTIONS[kind], 'All']);
  return Operation[given as AclOperation];
}

function readPattern(option: string, given: unknown, kind: ResourceKind): Pick<Acl, 'resourceName' | 'patternType'> {
  if (kind === 'Cluster') {
    checkChoice(option, given, [true]);
    return { resourceName: CLUSTER_NAME, patternType: PatternType.Literal };
  }
  const expected = "a name, '*' for all, or { prefix: 'orders-' }. Kafka has no other wildcard";
  if (isObject(given)) checkKeys(option, given, ['prefix']);
  const resourceName = readText(option, isObject(given) ? given.prefix : given, expected);
  if (resourceName.includes(WILDCARD) && given !== WILDCARD) throw invalid(option, expected, given);
  return { resourceName, patternType: isObject(given) ? PatternType.Prefixed : PatternType.Literal };
}
