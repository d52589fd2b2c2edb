import { runInThisContext } from 'node:vm';

/**
 * Node's own global object. Jest runs each test file in another realm, whose `process` is a copy and whose `require`
 * is its own. Anywhere else this is `globalThis`.
 */
export const hostRealm: typeof globalThis = runInThisContext('globalThis');

/** What `create` gave the first copy of this package to ask. Jest loads a copy for each file, and an app may too. */
export function oncePerThread<T>(name: string, create: () => T): T {
  const key = Symbol.for(`kafka-double.${name}`);
  if (!(key in hostRealm)) Object.defineProperty(hostRealm, key, { value: create() });
  return Reflect.get(hostRealm, key);
}

const prepared = oncePerThread('prepared', () => new WeakMap<object, Map<string, unknown>>());

/** As `oncePerThread`, for each owner, and kept no longer than that lives. */
export function oncePer<T>(owner: object, name: string, create: () => T): T {
  const known = prepared.get(owner) ?? new Map<string, unknown>();
  prepared.set(owner, known);
  if (!known.has(name)) known.set(name, create());
  return known.get(name) as T;
}
