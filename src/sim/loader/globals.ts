import { currentProcess, outsideProcesses } from '../node/current-process.js';
import { hostRealm } from '../node/host-realm.js';
import { inheritableProxy } from '../node/inheritable-proxy.js';
import { SplitProperty } from '../node/split-property.js';
import { memo } from './memo.js';

type Key = string | symbol;

/** What each process has put on the global object. */
const ownGlobals = new WeakMap<object, object>();
/** For each name that an app has assigned, whether it is one of Node's. It is noted before the property is split. */
const builtIns = new Map<Key, boolean>();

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

/** Node's globals are functions, accessors or not enumerable. A sandbox gets them by assignment. */
function looksBuiltIn(key: Key): boolean {
  if (hostRealm !== globalThis && key in hostRealm) return true;
  const descriptor = Object.getOwnPropertyDescriptor(globalThis, key);
  return (
    descriptor !== undefined &&
    (!descriptor.enumerable || !('value' in descriptor) || typeof descriptor.value === 'function')
  );
}

/** Makes a bare name, as in `logger.info()` after `global.logger = …`, find the value of the process that reads it. */
function splitOf(key: string): SplitProperty {
  memo(builtIns, key, () => looksBuiltIn(key));
  return SplitProperty.for(globalThis, key, {
    inside(process, outside) {
      const own = ownGlobals.get(process);
      return own && Object.hasOwn(own, key) ? Reflect.get(own, key) : outside();
    },
    assign(process, value) {
      const own = ownGlobals.get(process);
      outsideProcesses(() => Reflect.set(own ?? globalThis, key, value));
    },
  });
}

/** One start's `globalThis`. What the app writes stays in it, and what it only reads comes from the real one. */
export class Globals {
  readonly object: object;
  private readonly own = {};
  private readonly claimed = new Set<Key>();
  /** Undefined once the start is over. */
  private splits: Set<SplitProperty> | undefined = new Set();

  constructor(private readonly process: object) {
    const { own } = this;
    ownGlobals.set(process, own);
    this.object = inheritableProxy(own, {
      get: (_, key) => {
        if (Object.hasOwn(own, key)) return Reflect.get(own, key);
        if (key === 'globalThis' || key === 'global') return this.object;
        return this.isHidden(key) ? undefined : Reflect.get(globalThis, key);
      },
      set: (_, key, value) => Reflect.set(own, key, value) && this.publish(key),
      defineProperty: (_, key, descriptor) => Reflect.defineProperty(own, key, descriptor) && this.publish(key),
      has: (_, key) => key in own || this.inherited(key) !== undefined,
      ownKeys: () => [
        ...new Set([...Reflect.ownKeys(globalThis).filter((key) => this.inherited(key)), ...Reflect.ownKeys(own)]),
      ],
      getOwnPropertyDescriptor: (_, key) => Object.getOwnPropertyDescriptor(own, key) ?? this.inherited(key),
    });
  }

  /** To be called before a file that assigns these names is evaluated. */
  claim(names: readonly string[]): void {
    for (const name of names) this.claimed.add(name);
  }

  dispose(): void {
    ownGlobals.delete(this.process);
    for (const split of this.splits ?? []) split.release();
    this.splits = undefined;
  }

  private publish(key: Key): true {
    if (typeof key !== 'string' || !this.splits) return true;
    if (Object.getOwnPropertyDescriptor(globalThis, key)?.configurable === false) return true;
    const split = splitOf(key);
    if (!this.splits.has(split)) split.acquire();
    this.splits.add(split);
    // The timers and `Date` were split already, by a rule that goes by assignments.
    const { value } = Object.getOwnPropertyDescriptor(this.own, key) ?? {};
    const isMissed = value !== undefined && currentProcess() === this.process && Reflect.get(globalThis, key) !== value;
    if (isMissed) Reflect.set(globalThis, key, value);
    return true;
  }

  private inherited(key: Key): PropertyDescriptor | undefined {
    const isOfAnotherStart = builtIns.get(key) === false && Reflect.get(globalThis, key) === undefined;
    const descriptor =
      isOfAnotherStart || this.isHidden(key) ? undefined : Object.getOwnPropertyDescriptor(globalThis, key);
    return descriptor && { ...descriptor, configurable: true };
  }

  /** The test's own copy of a module may have made the singleton that the app is about to look for. */
  private isHidden(key: Key): boolean {
    if (typeof key === 'string' && !this.claimed.has(key)) return false;
    return !(builtIns.get(key) ?? looksBuiltIn(key)) && typeof Reflect.get(globalThis, key) !== 'function';
  }
}
