import type { TokenControl } from '../../../cluster/controller/token-control.js';
import { type ErrorName, Errors } from '../../../protocol/error-codes.js';
import type { Handler, RequestContext } from '../../handler.js';
import { forward } from '../cluster/forward.js';

export const renewDelegationToken: Handler<'RenewDelegationToken'> = ({ hmac, renewPeriodMs }, context) =>
  changeExpiry(context, (tokens) => tokens.renew(hmac, context.caller.principal, renewPeriodMs));

export const expireDelegationToken: Handler<'ExpireDelegationToken'> = ({ hmac, expiryTimePeriodMs }, context) =>
  changeExpiry(context, (tokens) => tokens.expire(hmac, context.caller.principal, expiryTimePeriodMs));

function changeExpiry(
  context: RequestContext<'RenewDelegationToken' | 'ExpireDelegationToken'>,
  change: (tokens: TokenControl) => number | ErrorName,
): void {
  if (!context.mayManageTokens) {
    context.respond({ errorCode: Errors.DELEGATION_TOKEN_REQUEST_NOT_ALLOWED, expiryTimestampMs: -1 });
    return;
  }
  forward(
    context,
    ({ tokens }) => {
      const outcome = change(tokens);
      return typeof outcome === 'string' ? { errorCode: Errors[outcome] } : { expiryTimestampMs: outcome };
    },
    ({ errorCode }) => ({ errorCode }),
  );
}
