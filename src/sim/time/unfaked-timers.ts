import { createHook } from 'node:async_hooks';
import { Socket } from 'node:net';
import timers from 'node:timers';
import { scheduler } from 'node:timers/promises';
import { beneathFakes, isTestDouble } from '../node/test-doubles.js';

export type Timers = Pick<
  typeof timers,
  'setTimeout' | 'clearTimeout' | 'setInterval' | 'clearInterval' | 'setImmediate' | 'clearImmediate'
>;

/** The class of the resource of this type that `create` makes. */
function classOf<T>(wanted: string, create: () => void): new (...args: unknown[]) => T {
  let found: object = {};
  const init = (_id: number, type: string, _trigger: number, resource: object) => {
    if (type === wanted) found = resource;
  };
  const hook = createHook({ init }).enable();
  create();
  hook.disable();
  return found.constructor as new (
    ...args: unknown[]
  ) => T;
}

/** node:test keeps the functions that it replaces to itself, but Node's classes can still be reached. */
function rebuiltTimers(): Timers {
  const Timeout = classOf<NodeJS.Timeout>('Timeout', () => new Socket().setTimeout(1).setTimeout(0));
  const Immediate = classOf<NodeJS.Immediate>('Immediate', () => scheduler.yield());
  const timer =
    (repeats: boolean) =>
    (callback: unknown, delay?: number, ...args: unknown[]) =>
      new Timeout(callback, delay, args, repeats, true).refresh();
  const clear = (made?: Partial<Disposable>) => made?.[Symbol.dispose]?.();
  return {
    setTimeout: timer(false),
    setInterval: timer(true),
    setImmediate: (callback: unknown, ...args: unknown[]) => new Immediate(callback, args),
    clearTimeout: clear,
    clearInterval: clear,
    clearImmediate: clear,
  } as Timers;
}

/** Node's timers, even where a test has faked them before it imported this package. */
export function unfakedTimers(): Timers {
  const { setTimeout, clearTimeout, setInterval, clearInterval, setImmediate, clearImmediate } = timers;
  const found = Object.entries({ setTimeout, clearTimeout, setInterval, clearInterval, setImmediate, clearImmediate });
  let rebuilt: Timers | undefined;
  const unfaked = found.map(([key, value]) => {
    const earlier = beneathFakes(value, key);
    if (!isTestDouble(earlier)) return [key, earlier];
    rebuilt ??= rebuiltTimers();
    return [key, rebuilt[key as keyof Timers]];
  });
  return Object.fromEntries(unfaked);
}
