import type { DelegationToken } from '../../../cluster/security/credentials.js';

interface Named {
  principalType: string;
  principalName: string;
}

export function principalOf({ principalType, principalName }: Named): string {
  return `${principalType}:${principalName}`;
}

export function fieldsOf(principal: string): Named {
  const colon = principal.indexOf(':');
  return { principalType: principal.slice(0, colon), principalName: principal.slice(colon + 1) };
}

export function partyFields({ owner, requester }: Pick<DelegationToken, 'owner' | 'requester'>) {
  const { principalType, principalName } = fieldsOf(requester);
  return { ...fieldsOf(owner), tokenRequesterPrincipalType: principalType, tokenRequesterPrincipalName: principalName };
}
