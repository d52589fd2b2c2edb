import type { Security } from '../listeners.js';
import { type Authenticator, OTHER_AUTHORIZATION_ID } from './authenticator.js';

/** RFC 4616. Clients' tests compare these messages, so they are Kafka's. */
export function plainAuthenticator(users: Security['users']): Authenticator {
  return (message) => {
    const parts = message.split('\0', 4);
    const [authorizationId, user, password] = parts;
    if (parts.length !== 3) return { failure: `Invalid SASL/PLAIN response: expected 3 tokens, got ${parts.length}` };
    if (!user) return { failure: 'Authentication failed: username not specified' };
    if (!password) return { failure: 'Authentication failed: password not specified' };
    if (users.get(user)?.PLAIN !== password) return { failure: 'Authentication failed: Invalid username or password' };
    if (authorizationId && authorizationId !== user) return OTHER_AUTHORIZATION_ID;
    return { reply: '', identity: { principal: `User:${user}` } };
  };
}
