import type { ErrorName } from '../../../protocol/error-codes.js';
import type { BrokerConfig } from '../../config/broker-config.js';
import type { MetadataView } from '../../controller/metadata-image.js';
import { Refusal } from '../../controller/refusal.js';
import type { Caller } from '../../environment.js';
import { ACTIONS, type Action, CLUSTER_NAME, Operation, type Resource, type ResourceKind } from './acl.js';
import { Authorizer } from './authorizer.js';

// What handlers ask. Without an authorizer everything is allowed.

/** Who asks, and the node whose ACLs decide. A request's context is one. */
export interface Asker {
  readonly caller: Caller;
  readonly broker: { readonly config: BrokerConfig; readonly metadata: MetadataView };
}

export const CLUSTER: Resource = { type: 'Cluster', name: CLUSTER_NAME };
export const onTopic = (name: string): Resource => ({ type: 'Topic', name });
export const onGroup = (name: string): Resource => ({ type: 'Group', name });
export const onTransactionalId = (name: string): Resource => ({ type: 'TransactionalId', name });

const ERRORS: Readonly<Record<ResourceKind, ErrorName>> = {
  Topic: 'TOPIC_AUTHORIZATION_FAILED',
  Group: 'GROUP_AUTHORIZATION_FAILED',
  Cluster: 'CLUSTER_AUTHORIZATION_FAILED',
  TransactionalId: 'TRANSACTIONAL_ID_AUTHORIZATION_FAILED',
  DelegationToken: 'DELEGATION_TOKEN_AUTHORIZATION_FAILED',
  User: 'DELEGATION_TOKEN_AUTHORIZATION_FAILED',
};

const authorizers = new WeakMap<MetadataView, Authorizer>();

/** A forwarded request is judged by the controller, whose ACLs may be ahead of the broker's. */
export function atController(
  { config, image }: { readonly config: BrokerConfig; readonly image: MetadataView },
  { caller }: Pick<Asker, 'caller'>,
): Asker {
  return { caller, broker: { config, metadata: image } };
}

export function authorizerOf({ config, metadata }: Asker['broker']): Authorizer | undefined {
  if (!config.get('authorizer.class.name')) return undefined;
  const authorizer = authorizers.get(metadata) ?? new Authorizer(config.settingsFrom('static'), metadata.acls);
  authorizers.set(metadata, authorizer);
  return authorizer;
}

export function allows(asker: Asker, action: Action, resource: Resource): boolean {
  return authorizerOf(asker.broker)?.allows(asker.caller, action, resource) ?? true;
}

/** The error for that kind of resource, unless the action is allowed. */
export function denial(asker: Asker, action: Action, resource: Resource): Refusal | undefined {
  if (allows(asker, action, resource)) return undefined;
  const what = resource.type === 'Cluster' ? 'the cluster' : `${resource.type} '${resource.name}'`;
  return new Refusal(ERRORS[resource.type], `${asker.caller.principal} needs ${action} permission on ${what}.`);
}

export function mayDescribeTopics(asker: Asker, topics: readonly string[]): boolean {
  return topics.every((topic) => allows(asker, 'Describe', onTopic(topic)));
}

export function mayCreateTopic(asker: Asker, topic: string): boolean {
  return allows(asker, 'Create', CLUSTER) || allows(asker, 'Create', onTopic(topic));
}

/** A bit for the code of each operation that is allowed. */
export function authorizedOperations(asker: Asker, resource: Resource): number {
  const allowed = ACTIONS[resource.type].filter((action) => allows(asker, action, resource));
  return allowed.reduce((bits, action) => bits | (1 << Operation[action]), 0);
}
