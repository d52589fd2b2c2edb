import { type ProcessContext, processContext } from './process-context.js';

/** What code inside a process finds in a property, and where it writes to. */
export interface InsideSlot {
  get(process: ProcessContext): unknown;
  set(process: ProcessContext, value: unknown): void;
}

/** One value for all processes. */
export function sharedSlot(initial: unknown): InsideSlot {
  let value = initial;
  return {
    get: () => value,
    set(_process, replacement) {
      value = replacement;
    },
  };
}

/**
 * Gives a property one value inside simulated processes and another outside, and returns what undoes that. An accessor
 * survives fake timers being installed and removed meanwhile, which a wrapper that was assigned does not.
 */
export function splitProperty(owner: object, key: string, inside: InsideSlot): () => void {
  const original = Object.getOwnPropertyDescriptor(owner, key);
  const initial: unknown = Reflect.get(owner, key);
  let outside = initial;
  const get = () => {
    const process = processContext();
    return process ? inside.get(process) : outside;
  };
  const set = (value: unknown) => {
    const process = processContext();
    if (process) inside.set(process, value);
    else outside = value;
  };
  Object.defineProperty(owner, key, { get, set, configurable: true, enumerable: original?.enumerable ?? false });

  return () => {
    // Whoever has redefined it since will put this accessor back, and it goes on working.
    if (Object.getOwnPropertyDescriptor(owner, key)?.get !== get) return;
    if (original) Object.defineProperty(owner, key, original);
    else Reflect.deleteProperty(owner, key);
    if (outside !== initial) Reflect.set(owner, key, outside);
  };
}
