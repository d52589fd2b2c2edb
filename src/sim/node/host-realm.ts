import { runInThisContext } from 'node:vm';

/**
 * Node's own global object. Jest runs each test file in another realm, whose `process` is a copy and whose `require`
 * is its own. Anywhere else this is `globalThis`.
 */
export const hostRealm: typeof globalThis = runInThisContext('globalThis');
