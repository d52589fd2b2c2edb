import { toMilliseconds } from '../../base/duration.js';
import { InvalidOptionError } from '../../base/errors.js';
import type { TokenPolicy } from '../../kafka/cluster/security/listeners.js';
import { checkChoice, checkKeys, invalid } from '../handles/arguments.js';
import type { OAuthOptions } from './security-options.js';

const KEYS = ['unsignedOnly', 'lifetime', 'validate'] satisfies (keyof OAuthOptions)[];

export function readOAuth(options: OAuthOptions = {}): TokenPolicy {
  checkKeys('security.oauth', options, KEYS);
  const { unsignedOnly: isUnsignedOnly = false, lifetime, validate } = options;
  checkChoice('security.oauth.unsignedOnly', isUnsignedOnly, [true, false]);
  if (validate !== undefined && typeof validate !== 'function') {
    throw invalid('security.oauth.validate', 'a function', validate);
  }
  if (lifetime === undefined && !validate) return { isUnsignedOnly };
  const lifetimeMs = lifetime === undefined ? undefined : toMilliseconds(lifetime, 'security.oauth.lifetime');
  const expiries = new Map<string, number>();
  return {
    isUnsignedOnly,
    judge(token, claims, now) {
      const verdict = validate ? verdictOf(() => validate(token, claims)) : true;
      if (verdict === false) return undefined;
      if (lifetimeMs !== undefined && !expiries.has(token)) expiries.set(token, now + lifetimeMs);
      return { user: verdict === true ? undefined : verdict, expiresAt: expiries.get(token) };
    },
  };
}

function verdictOf(validate: () => unknown): boolean | string {
  let verdict: unknown;
  try {
    verdict = validate();
  } catch {
    // That is how libraries for JWTs say no.
    return false;
  }
  if (typeof verdict === 'boolean' || (typeof verdict === 'string' && verdict !== '')) return verdict;
  // What it returned may hold the token.
  throw new InvalidOptionError(
    'security.oauth.validate',
    "it must return true, false or a user's name, and no promise.",
  );
}
