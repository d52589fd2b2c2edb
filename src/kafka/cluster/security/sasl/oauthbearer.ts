import { type Authenticator, INVALID_CREDENTIALS, OTHER_AUTHORIZATION_ID, SASL_NAME } from './authenticator.js';
import type { Grant } from './bearer-tokens.js';

const SEPARATOR = '\x01';
const CLIENT_FIRST = new RegExp(
  `^n,(?:a=(${SASL_NAME}))?,${SEPARATOR}((?:[A-Za-z]+=[ -~\t\r\n]+${SEPARATOR})*)${SEPARATOR}$`,
);
const BEARER = /^auth=bearer +([-\w~+/.]+=*)$/i;
const INVALID_TOKEN = '{"status":"invalid_token"}';

/** RFC 7628. */
export function oauthBearerAuthenticator(validate: (token: string) => Grant | string): Authenticator {
  let wasRejected = false;
  return (message) => {
    // A rejection is a challenge, and becomes a failure only when the client acknowledges it.
    if (wasRejected && message === SEPARATOR) return { failure: INVALID_TOKEN };
    const [, authorizationId, pairs = ''] = CLIENT_FIRST.exec(message) ?? [];
    const token = BEARER.exec(pairs.split(SEPARATOR).findLast((pair) => pair.startsWith('auth=')) ?? '')?.[1];
    if (token === undefined) return INVALID_CREDENTIALS;
    const grant = validate(token);
    wasRejected = typeof grant === 'string';
    if (typeof grant === 'string') return { reply: INVALID_TOKEN, rejection: `the token ${grant}` };
    if (authorizationId && authorizationId !== grant.user) return OTHER_AUTHORIZATION_ID;
    return { reply: '', identity: { principal: `User:${grant.user}`, validForMs: grant.validForMs } };
  };
}
