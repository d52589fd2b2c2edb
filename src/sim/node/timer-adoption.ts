import type { VirtualTimers } from '../processes/virtual-timers.js';
import { realTimers } from '../time/real-time.js';
import { callSitesOf, filesOf } from './caller.js';

const NEVER_MS = 2 ** 31 - 1;
/** The frames between a timer's creator and this module. */
const PLUMBING = /^node:(internal\/(async_hooks|timers)|timers)/;
/** These time real sockets, or serve every process from one timer, so their timers stay real. */
const KEEPS_REAL_TIME = /undici|^node:(?!internal\/abort_controller)/;

/** Node's private fields of a `Timeout`, which the tests check on each supported version. */
interface RealTimeout extends NodeJS.Timeout {
  _idleTimeout: number;
  _repeat: number | null;
  _timerArgs: unknown[] | undefined;
  _onTimeout(...args: unknown[]): void;
}

/** Whether the code that called `entry` is a part of Node, or its HTTP client, rather than the app. */
export function callerKeepsRealTime(entry: (...args: never[]) => unknown): boolean {
  const caller = filesOf(callSitesOf(entry, 8)).find((file) => !PLUMBING.test(file));
  return caller !== undefined && KEEPS_REAL_TIME.test(caller);
}

/**
 * Moves a real `Timeout`, as it is being constructed, to the process's clock. That reaches what no patched global does:
 * references that were captured early, `timers/promises` and `AbortSignal.timeout`.
 */
export function adoptTimeout(resource: object, timers: VirtualTimers): void {
  const real = resource as RealTimeout;
  const callback = real._onTimeout;
  const virtual = timers.set(callback.bind(real), real._idleTimeout, real._timerArgs ?? [], real._repeat !== null);
  if (!real.hasRef()) virtual.unref();
  real.unref();
  real._idleTimeout = NEVER_MS;

  let isRetiring = false;
  virtual.onDone = () => {
    // Takes it off Node's lists, while leaving it possible to refresh.
    isRetiring = true;
    realTimers.clearTimeout(real);
    isRetiring = false;
  };
  const delegate = (method: 'ref' | 'unref' | 'refresh') => ({
    value: () => virtual[method]() && real,
  });
  Object.defineProperties(real, {
    ref: delegate('ref'),
    unref: delegate('unref'),
    refresh: delegate('refresh'),
    hasRef: { value: () => virtual.hasRef() },
    _onTimeout: { get: () => virtual._onTimeout, set: () => isRetiring || virtual.close() },
  });
}
