import { oncePer } from './host-realm.js';
import { inheritableProxy } from './inheritable-proxy.js';
import { type ProcessContext, processContext } from './process-context.js';
import { beneathFakes, isTestDouble } from './test-doubles.js';

export type Original = (...args: unknown[]) => unknown;

/** What a function of Node's does when a simulated process calls it. */
export type Behaviour = (process: ProcessContext, args: unknown[], original: Original, self: unknown) => unknown;

/** A value that serves processes and the test alike. It is put in place once and stays, so it may be captured. */
export class StandIn {
  private isInstalled = false;
  private original: unknown;
  readonly value: unknown;

  /** `create` is given a way to what the stand-in replaced. That may be a fake at first, and the real thing later. */
  private constructor(
    readonly owner: object,
    readonly key: string,
    create: (original: () => unknown) => unknown,
  ) {
    this.original = beneathFakes(Reflect.get(owner, key), key);
    this.value = create(() => this.original);
  }

  /** The same one for every copy of this module. */
  static for(owner: object, key: string, create: (original: () => unknown) => unknown): StandIn {
    return oncePer(owner, `stand-in for ${key}`, () => new StandIn(owner, key, create));
  }

  /** Leaves a test's double alone, whose restoring would take the stand-in away. True if it did install. */
  install(): boolean {
    if (this.isInstalled) return false;
    const { owner, key, value } = this;
    const found: unknown = Reflect.get(owner, key);
    if (isTestDouble(found)) return false;
    this.isInstalled = true;
    if (found === value) return false;
    this.original = found;
    if (typeof found === 'function') copyProperties(found, value as object);
    const enumerable = Object.getOwnPropertyDescriptor(owner, key)?.enumerable ?? false;
    return Reflect.defineProperty(owner, key, { value, enumerable, writable: true, configurable: true });
  }
}

/** Such as its name, and what `util.promisify` looks for. */
function copyProperties(from: object, to: object): void {
  for (const key of Reflect.ownKeys(from)) {
    if (Object.hasOwn(to, key) && key !== 'name' && key !== 'length') continue;
    Reflect.defineProperty(to, key, Object.getOwnPropertyDescriptor(from, key) ?? {});
  }
}

/** A plain function that has `behaviour` inside a process, and is the original outside. */
export function dispatcher(behaviour: Behaviour, original: () => unknown): Original {
  return function (this: unknown, ...args: unknown[]) {
    const process = processContext();
    const target = original() as Original;
    return process ? behaviour(process, args, target, this) : Reflect.apply(target, this, args);
  };
}

/** Stand-ins for those of these methods that this version of Node has. */
export function wrapMethods(owner: object, behaviours: Record<string, Behaviour>): StandIn[] {
  return Object.entries(behaviours)
    .filter(([key]) => typeof Reflect.get(owner, key) === 'function')
    .map(([key, behaviour]) => StandIn.for(owner, key, (original) => dispatcher(behaviour, original)));
}

/** An object that is `select`'s inside a process, and `outside` elsewhere. */
export function perProcess<T extends object>(outside: T, select: (process: ProcessContext) => T): T {
  const target = () => {
    const process = processContext();
    return process ? select(process) : outside;
  };
  return inheritableProxy(outside, {
    get: (_, key) => Reflect.get(target(), key),
    set: (_, key, value) => Reflect.set(target(), key, value),
    has: (_, key) => Reflect.has(target(), key),
    ownKeys: () => Reflect.ownKeys(target()),
    deleteProperty: (_, key) => Reflect.deleteProperty(target(), key),
    defineProperty: (_, key, descriptor) => Reflect.defineProperty(target(), key, descriptor),
    getOwnPropertyDescriptor: (_, key) => Reflect.getOwnPropertyDescriptor(target(), key),
  });
}
