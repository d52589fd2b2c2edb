import { Errors } from '../../../protocol/error-codes.js';
import type { Handlers } from '../../handler.js';
import { alterUserScramCredentials } from './alter-user-scram-credentials.js';
import { createDelegationToken } from './create-delegation-token.js';
import { describeDelegationToken } from './describe-delegation-token.js';
import { describeUserScramCredentials } from './describe-user-scram-credentials.js';
import { expireDelegationToken, renewDelegationToken } from './token-expiry.js';

export const credentialHandlers: Handlers = {
  AlterUserScramCredentials: alterUserScramCredentials,
  DescribeUserScramCredentials: describeUserScramCredentials,
  CreateDelegationToken: createDelegationToken,
  DescribeDelegationToken: describeDelegationToken,
  ExpireDelegationToken: expireDelegationToken,
  RenewDelegationToken: renewDelegationToken,
  // A connection that is authenticating deals with these two itself, so here they are out of place.
  SaslHandshake: (_, { respond }) => respond({ errorCode: Errors.ILLEGAL_SASL_STATE }),
  SaslAuthenticate: (_, { respond }) =>
    respond({ errorCode: Errors.ILLEGAL_SASL_STATE, errorMessage: 'This connection is not authenticating.' }),
};
