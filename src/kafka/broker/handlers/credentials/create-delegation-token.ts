import { allows } from '../../../cluster/security/acl/access.js';
import { tokenHmac } from '../../../cluster/security/tokens/token-secret.js';
import { Errors } from '../../../protocol/error-codes.js';
import type { Handler } from '../../handler.js';
import { forward } from '../cluster/forward.js';
import { partyFields, principalOf } from './token-parties.js';

export const createDelegationToken: Handler<'CreateDelegationToken'> = (request, context) => {
  const requester = context.caller.principal;
  const { ownerPrincipalType, ownerPrincipalName, renewers, maxLifetimeMs } = request;
  const owner = ownerPrincipalName ? `${ownerPrincipalType}:${ownerPrincipalName}` : requester;
  const parties = { owner, requester, renewers: renewers.map(principalOf) };
  const refusal = (errorCode: number, time = -1) => ({
    ...partyFields(parties),
    errorCode,
    issueTimestampMs: time,
    expiryTimestampMs: time,
    maxTimestampMs: time,
  });

  if (!context.mayManageTokens) context.respond(refusal(Errors.DELEGATION_TOKEN_REQUEST_NOT_ALLOWED));
  else if (owner !== requester && !allows(context, 'CreateTokens', { type: 'User', name: owner })) {
    context.respond(refusal(Errors.DELEGATION_TOKEN_AUTHORIZATION_FAILED));
  } else if (renewers.some(({ principalType }) => principalType !== 'User')) {
    context.respond(refusal(Errors.INVALID_PRINCIPAL_TYPE));
  } else {
    forward(
      context,
      ({ tokens, config }) => {
        const token = tokens.create(parties, maxLifetimeMs);
        if (typeof token === 'string') return refusal(Errors[token], 0);
        return {
          ...partyFields(token),
          issueTimestampMs: token.issuedAt,
          expiryTimestampMs: token.expiresAt,
          maxTimestampMs: token.endsAt,
          tokenId: token.id,
          hmac: tokenHmac(config, token.id),
        };
      },
      ({ errorCode }) => refusal(errorCode),
    );
  }
};
