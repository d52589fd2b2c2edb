import { currentProcess } from '../node/current-process.js';
import { hostRealm } from '../node/host-realm.js';
import type { LoadHost } from './entry.js';

type Key = string | symbol;

/** What each process has put on the global object. It leads to the app's modules, so each start drops those of the dead. */
const ownGlobals = new Map<object, object>();
/** For each accessor that `redirect` has made, the property as the test sees it. */
const outsideProperties = new WeakMap<object, { descriptor: PropertyDescriptor | undefined }>();

/** The names that a file assigns on the global object, directly or through a variable that holds it. */
export function globalsAssignedIn(code: string): string[] {
  if (!code.includes('global')) return [];
  const aliases = [...code.matchAll(/\b(?:const|let|var) (\w+) ?= ?\(?global(?:This)?\b(?![.[])/g)].map(
    (found) => found[1],
  );
  const owner = ['global\\w*', ...new Set(aliases)].join('|');
  const assignment = new RegExp(
    String.raw`\b(?:${owner})\)?(?:\.|\[['"])([\w$]+)(?:['"]\])?\s*(?:\?\?|\|\|)?=(?!=)`,
    'g',
  );
  return [...code.matchAll(assignment)].map((found) => found[1] as string);
}

function outsideProperty(key: Key): PropertyDescriptor | undefined {
  const descriptor = Object.getOwnPropertyDescriptor(globalThis, key);
  const redirected = descriptor?.get && outsideProperties.get(descriptor.get);
  return redirected ? redirected.descriptor : descriptor;
}

/** Makes a bare name, as in `logger.info()` after `global.logger = …`, find the value of the process that reads it. */
function redirect(key: string): void {
  const descriptor = Object.getOwnPropertyDescriptor(globalThis, key);
  if (descriptor?.configurable === false || (descriptor?.get && outsideProperties.has(descriptor.get))) return;
  const outside = { descriptor };
  const holder = () => {
    const process = currentProcess();
    const own = process && ownGlobals.get(process);
    return own && Object.hasOwn(own, key) ? own : undefined;
  };
  const get = (): unknown => {
    const own = holder();
    if (own) return Reflect.get(own, key);
    return outside.descriptor?.get ? outside.descriptor.get.call(globalThis) : outside.descriptor?.value;
  };
  const set = (value: unknown) => {
    const own = holder();
    if (own) Reflect.set(own, key, value);
    else if (outside.descriptor?.set) outside.descriptor.set.call(globalThis, value);
    else outside.descriptor = { enumerable: true, configurable: true, writable: true, ...outside.descriptor, value };
  };
  outsideProperties.set(get, outside);
  Object.defineProperty(globalThis, key, { get, set, configurable: true, enumerable: descriptor?.enumerable ?? false });
}

/** One start's `globalThis`. What the app writes stays in it, and what it only reads comes from the real one. */
export class Globals {
  readonly object: object;
  private readonly assigned = new Set<Key>();

  constructor(process: LoadHost) {
    for (const other of ownGlobals.keys()) if (!(other as LoadHost).isAlive) ownGlobals.delete(other);
    const own = {};
    ownGlobals.set(process, own);
    const define = (key: Key, descriptor: PropertyDescriptor) => {
      if (typeof key === 'string') redirect(key);
      return Reflect.defineProperty(own, key, descriptor);
    };
    this.object = new Proxy(own, {
      get: (_, key) => {
        if (Object.hasOwn(own, key)) return Reflect.get(own, key);
        if (key === 'globalThis' || key === 'global') return this.object;
        return this.isHidden(key) ? undefined : Reflect.get(globalThis, key);
      },
      set: (_, key, value) =>
        Object.hasOwn(own, key)
          ? Reflect.set(own, key, value)
          : define(key, { value, writable: true, enumerable: true, configurable: true }),
      defineProperty: (_, key, descriptor) => define(key, descriptor),
      has: (_, key) => key in own || this.inherited(key) !== undefined,
      ownKeys: () => [
        ...new Set([...Reflect.ownKeys(globalThis).filter((key) => this.inherited(key)), ...Reflect.ownKeys(own)]),
      ],
      getOwnPropertyDescriptor: (_, key) => Object.getOwnPropertyDescriptor(own, key) ?? this.inherited(key),
    });
  }

  /** To be called before a file that assigns these names is evaluated. */
  claim(names: readonly string[]): void {
    for (const name of names) this.assigned.add(name);
  }

  private inherited(key: Key): PropertyDescriptor | undefined {
    const descriptor = this.isHidden(key) ? undefined : outsideProperty(key);
    return descriptor && { ...descriptor, configurable: true };
  }

  /** The test's own copy of a module may have made the singleton that the app is about to look for. */
  private isHidden(key: Key): boolean {
    if (typeof key === 'string' && !this.assigned.has(key)) return false;
    // A sandbox gets Node's globals by assignment. Elsewhere they are functions, accessors or not enumerable.
    if (hostRealm !== globalThis && key in hostRealm) return false;
    const descriptor = outsideProperty(key);
    return descriptor?.enumerable === true && 'value' in descriptor && typeof descriptor.value !== 'function';
  }
}
