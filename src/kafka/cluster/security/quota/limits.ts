import type { Caller } from '../../environment.js';
import { OWN_PRINCIPAL } from '../listeners.js';
import type { Entity, QuotaStore } from './quota-store.js';

export type ThrottledKey = 'producer_byte_rate' | 'consumer_byte_rate' | 'controller_mutation_rate';

export interface Limit {
  readonly perSecond: number;
  /** Equal for clients that draw on the same allowance. */
  readonly account: string;
}

/** The most specific quota that applies to a client. A default gives each user or client id an allowance of its own. */
export function limitFor(quotas: QuotaStore, { principal, clientId }: Caller, key: ThrottledKey): Limit | undefined {
  if (quotas.isEmpty || principal === OWN_PRINCIPAL) return undefined;
  const user = principal.slice(principal.indexOf(':') + 1);
  const ofClient: Entity[] = clientId === '' ? [] : [{ 'client-id': clientId }, { 'client-id': null }];
  const ofUser = (name: string | null): Entity[] => [...ofClient, {}].map((client) => ({ user: name, ...client }));
  for (const entity of [...ofUser(user), ...ofUser(null), ...ofClient]) {
    const perSecond = quotas.value(entity, key);
    if (perSecond === undefined) continue;
    return { perSecond, account: JSON.stringify([key, 'user' in entity && user, 'client-id' in entity && clientId]) };
  }
  return undefined;
}
