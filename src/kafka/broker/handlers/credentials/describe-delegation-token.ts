import { allows } from '../../../cluster/security/acl/access.js';
import type { DelegationToken } from '../../../cluster/security/credentials.js';
import { tokenHmac, tokensAreEnabled } from '../../../cluster/security/tokens/token-secret.js';
import { Errors } from '../../../protocol/error-codes.js';
import type { Handler } from '../../handler.js';
import { fieldsOf, partyFields, principalOf } from './token-parties.js';

export const describeDelegationToken: Handler<'DescribeDelegationToken'> = ({ owners }, context) => {
  const { config, metadata } = context.broker;
  if (!context.mayManageTokens) context.respond({ errorCode: Errors.DELEGATION_TOKEN_REQUEST_NOT_ALLOWED });
  else if (!tokensAreEnabled(config)) context.respond({ errorCode: Errors.DELEGATION_TOKEN_AUTH_DISABLED });
  else {
    const asked = owners && new Set(owners.map(principalOf));
    const isAskedFor = (token: DelegationToken) => !asked || partiesTo(token).some((party) => asked.has(party));
    const isVisible = (token: DelegationToken) =>
      partiesTo(token).includes(context.caller.principal) ||
      allows(context, 'Describe', { type: 'DelegationToken', name: token.id }) ||
      allows(context, 'DescribeTokens', { type: 'User', name: token.owner });
    const tokens = metadata.credentials.tokens().filter((token) => isAskedFor(token) && isVisible(token));
    context.respond({
      tokens: tokens.map((token) => ({
        ...partyFields(token),
        issueTimestamp: token.issuedAt,
        expiryTimestamp: token.expiresAt,
        maxTimestamp: token.endsAt,
        tokenId: token.id,
        hmac: tokenHmac(config, token.id),
        renewers: token.renewers.map(fieldsOf),
      })),
    });
  }
};

function partiesTo({ owner, requester, renewers }: DelegationToken): string[] {
  return [owner, requester, ...renewers];
}
