import { webcrypto } from 'node:crypto';
import { hostRealm } from './host-realm.js';
import { type Behaviour, wrapMethods } from './wrappers.js';

function follow(owner: object, name: string, keys: readonly string[], isShared: boolean): void {
  const behaviourOf =
    (key: string): Behaviour =>
    ({ work }, args, original, self) =>
      work.follow(`${name}.${key}`, original.apply(self, args) as Promise<unknown>, isShared);
  const behaviours = Object.fromEntries(keys.map((key) => [key, behaviourOf(key)]));
  for (const standIn of wrapMethods(owner, behaviours)) standIn.install();
}

/** Follows the real work that no async resource shows, since Node does it behind a plain promise. */
export function followPromisedWork(): void {
  const subtle: object = Object.getPrototypeOf(webcrypto.subtle);
  const methods = Object.getOwnPropertyNames(subtle).filter((key) => key !== 'constructor');
  follow(subtle, 'crypto.subtle', methods, false);
  // `fetch` compiles its parser once, for everyone.
  follow((hostRealm as { WebAssembly?: object }).WebAssembly ?? {}, 'WebAssembly', ['compile', 'instantiate'], true);
}
