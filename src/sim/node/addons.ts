import { hostRealm } from './host-realm.js';
import { type ProcessContext, processContext } from './process-context.js';

/** Callbacks also come inside settings, such as `{ event: { delivered } }`. */
const SETTINGS_DEPTH = 2;

/** An addon may be handed the same callback again, to remove it. */
const guards = new WeakMap<ProcessContext, WeakMap<object, object>>();

/** One that exited may be halfway through closing its client, which frees a thread only if its callbacks run. */
function hasDied({ ending }: ProcessContext): boolean {
  return ending !== undefined && ending.change !== 'exited';
}

function guardCallback(callback: CallableFunction, owner: ProcessContext): object {
  const known = guards.get(owner) ?? new WeakMap<object, object>();
  const guard =
    known.get(callback) ??
    new Proxy(callback, {
      apply: (target, self, args) => (hasDied(owner) ? undefined : Reflect.apply(target, self, args)),
    });
  guards.set(owner, known.set(callback, guard));
  return guard;
}

function guardCallbacksIn(value: unknown, owner: ProcessContext, depth: number): unknown {
  if (typeof value === 'function') return guardCallback(value, owner);
  if (depth === 0 || typeof value !== 'object' || value?.constructor?.name !== 'Object') return value;
  const before = Object.entries(value);
  const after = before.map(([key, field]) => [key, guardCallbacksIn(field, owner, depth - 1)] as const);
  return after.every(([, field], index) => Object.is(field, before[index]?.[1])) ? value : Object.fromEntries(after);
}

/**
 * A native addon outlives the process that used it, and calls back when its own timeouts run out. That would run the
 * dead app's `catch` and `finally`, and its next handlers. This drops such calls, and returns what undoes it.
 */
export function patchAddons(): () => void {
  const undoings: (() => void)[] = [];
  const replace = (owner: object, key: string, apply: NonNullable<ProxyHandler<CallableFunction>['apply']>) => {
    const { value, writable } = Object.getOwnPropertyDescriptor(owner, key) ?? {};
    if (typeof value !== 'function' || !writable || key === 'constructor') return;
    const replacement = new Proxy(value, { apply });
    Reflect.set(owner, key, replacement);
    undoings.push(() => Reflect.get(owner, key) === replacement && Reflect.set(owner, key, value));
  };
  const guardClasses = (exports: unknown) => {
    for (const { value } of Object.values(Object.getOwnPropertyDescriptors(Object(exports)))) {
      const prototype = typeof value === 'function' && value.prototype;
      for (const key of prototype ? Object.getOwnPropertyNames(prototype) : []) {
        replace(prototype, key, (method, self, args) => {
          const owner = processContext();
          const guarded = owner ? args.map((arg) => guardCallbacksIn(arg, owner, SETTINGS_DEPTH)) : args;
          return Reflect.apply(method, self, guarded);
        });
      }
    }
  };

  const { process } = hostRealm;
  const { cache } = process.getBuiltinModule('module').createRequire(process.execPath);
  for (const path in cache) if (path.endsWith('.node')) guardClasses(cache[path]?.exports);
  replace(process, 'dlopen', (dlopen, self, args) => {
    const work = processContext()?.work ?? { isLoadingAddon: false };
    work.isLoadingAddon = true;
    try {
      Reflect.apply(dlopen, self, args);
    } finally {
      work.isLoadingAddon = false;
    }
    guardClasses(args[0].exports);
  });
  return () => {
    for (const undo of undoings) undo();
  };
}
