import { type Authenticator, INVALID_CREDENTIALS, OTHER_AUTHORIZATION_ID, SASL_NAME } from './authenticator.js';

const SEPARATOR = '\x01';
const CLIENT_FIRST = new RegExp(
  `^n,(?:a=(${SASL_NAME}))?,${SEPARATOR}((?:[A-Za-z]+=[ -~\t\r\n]+${SEPARATOR})*)${SEPARATOR}$`,
);
const BEARER = /^auth=bearer +([-\w~+/.]+=*)$/i;
const UNSIGNED_JWT = /^([-\w]+={0,2})\.([-\w]+={0,2})\.$/;
const INVALID_TOKEN = '{"status":"invalid_token"}';

/** RFC 7628, with Kafka's default validator, which takes unsigned tokens only. */
export function oauthBearerAuthenticator(now: () => number): Authenticator {
  let wasRejected = false;
  return (message) => {
    // A rejection is a challenge, and becomes a failure only when the client acknowledges it.
    if (wasRejected && message === SEPARATOR) return { failure: INVALID_TOKEN };
    const [, authorizationId, pairs = ''] = CLIENT_FIRST.exec(message) ?? [];
    const token = BEARER.exec(pairs.split(SEPARATOR).findLast((pair) => pair.startsWith('auth=')) ?? '')?.[1];
    if (token === undefined) return INVALID_CREDENTIALS;
    const claims = validClaims(token, now());
    wasRejected = !claims;
    if (!claims) return { reply: INVALID_TOKEN };
    if (authorizationId && authorizationId !== claims.subject) return OTHER_AUTHORIZATION_ID;
    return { reply: '', identity: { principal: `User:${claims.subject}`, validForMs: claims.validForMs } };
  };
}

function validClaims(token: string, now: number): { subject: string; validForMs: number } | undefined {
  const [, header = '', payload = ''] = UNSIGNED_JWT.exec(token) ?? [];
  const { sub, exp, iat = 0, scope } = readJson(payload);
  if (readJson(header).alg !== 'none' || typeof scope === 'number') return undefined;
  if (typeof sub !== 'string' || sub.trim() === '' || typeof exp !== 'number' || typeof iat !== 'number') {
    return undefined;
  }
  return iat * 1000 <= now && now < exp * 1000 ? { subject: sub, validForMs: Math.ceil(exp * 1000 - now) } : undefined;
}

function readJson(base64: string): Record<string, unknown> {
  try {
    return Object(JSON.parse(Buffer.from(base64, 'base64url').toString()));
  } catch {
    return {};
  }
}
