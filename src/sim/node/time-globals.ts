import { performance } from 'node:perf_hooks';
import timers from 'node:timers';
import timersPromises from 'node:timers/promises';
import { promisify } from 'node:util';
import { realQueueMicrotask, realTimers } from '../time/real-time.js';
import { realTimerPromises } from '../time/real-timer-promises.js';
import { callerOf } from './caller.js';
import { outsideProcesses } from './current-process.js';
import { splitNextTick } from './next-tick.js';
import { type PatchSet, shielded } from './patch-set.js';
import { processContext } from './process-context.js';
import { SplitProperty } from './split-property.js';
import { isTestDouble } from './test-doubles.js';
import { callerKeepsRealTime } from './timer-adoption.js';
import { type Behaviour, type Original, StandIn, wrapMethods } from './wrappers.js';

/** Reading a stack for every timer would be slow, so each callback's source is asked about once. */
const keepsRealTimeBySource = new Map<string, boolean>();
let latest = { source: '', verdict: false };

function keepsRealTime(callback: CallableFunction, entry: (...args: never[]) => unknown): boolean {
  const source = Function.prototype.toString.call(callback);
  // Most timers come in runs of one kind, and comparing a source is quicker than hashing it.
  if (source === latest.source) return latest.verdict;
  // Built-in and bound functions all read the same, so they say nothing of their caller.
  const verdict =
    keepsRealTimeBySource.get(source) ?? (!source.endsWith('[native code] }') && callerKeepsRealTime(entry));
  keepsRealTimeBySource.set(source, verdict);
  latest = { source, verdict };
  return verdict;
}

function timerFunction(key: 'setTimeout' | 'setInterval', original: () => unknown) {
  function setTimer(callback: (...args: unknown[]) => void, delay?: number, ...args: unknown[]): unknown {
    const process = processContext();
    if (!process) return (original() as Original)(callback, delay, ...args);
    if (typeof callback === 'function' && !keepsRealTime(callback, setTimer)) {
      return process.timers.set(callback, delay, args, key === 'setInterval');
    }
    return outsideProcesses(() => realTimers[key](callback, delay, ...args));
  }
  return key === 'setInterval'
    ? setTimer
    : Object.assign(setTimer, { [promisify.custom]: realTimerPromises.setTimeout });
}

function timerGlobals(): StandIn[] {
  const clearTimer: Behaviour = (process, [timer]) =>
    void (process.timers.clear(timer) || realTimers.clearTimeout(timer as NodeJS.Timeout));
  return [
    StandIn.for(globalThis, 'setTimeout', (original) => timerFunction('setTimeout', original)),
    StandIn.for(globalThis, 'setInterval', (original) => timerFunction('setInterval', original)),
    ...wrapMethods(globalThis, {
      clearTimeout: clearTimer,
      clearInterval: clearTimer,
      // Node has left a microtask's context by the time that it reports what was thrown there.
      queueMicrotask: (process, [task]) =>
        realQueueMicrotask(typeof task === 'function' ? () => process.state.attempt(() => task()) : (task as never)),
    }),
  ];
}

/** Node's `fetch` calls the global `queueMicrotask`, so under a fake one no answer would ever arrive. */
function shieldedFromFakes({ owner, key, value }: StandIn): SplitProperty {
  if (key !== 'queueMicrotask') return shielded({ owner, key, value });
  const outside = (given: unknown, getter: () => unknown) =>
    callerOf(getter).startsWith('node:') ? realQueueMicrotask : given;
  return SplitProperty.for(owner, key, { standIn: value, inside: () => value, outside });
}

/** Node's own functions serve a process as they are, since the timers that they make are adopted. */
function unfaked(owner: object, values: object): SplitProperty[] {
  return Object.entries(values).map(([key, value]) => shielded({ owner, key, value }));
}

function abortAfter(delayMs: number): AbortSignal {
  const controller = new AbortController();
  const reason = new DOMException('The operation was aborted due to timeout', 'TimeoutError');
  realTimers.setTimeout(() => controller.abort(reason), delayMs).unref();
  return controller.signal;
}

/** Gives simulated processes the cluster's timers, whatever fake ones the test has. */
export function patchTimers(): PatchSet {
  const standIns = timerGlobals();
  const now = wrapMethods(performance, { now: (process) => process.uptimeMs() });
  const { setImmediate, clearImmediate } = realTimers;
  const areFaked = isTestDouble(timers.setTimeout);
  const { scheduler } = timersPromises;
  const wait = (delayMs: number, options?: object) => realTimerPromises.setTimeout(delayMs, undefined, options);
  return {
    standIns: [...standIns, ...now],
    watched: [...[...standIns, ...now].map(shieldedFromFakes), ...unfaked(globalThis, { setImmediate, performance })],
    watchedWithOthers: [
      ...unfaked(globalThis, { clearImmediate }),
      ...unfaked(timers, realTimers),
      ...unfaked(timersPromises, realTimerPromises),
      ...unfaked(scheduler, { wait: areFaked ? wait : scheduler.wait }),
      ...unfaked(AbortSignal, { timeout: areFaked ? abortAfter : AbortSignal.timeout }),
    ],
    accessors: [
      splitNextTick(process),
      SplitProperty.for(performance, 'timeOrigin', { inside: (process) => process.now() - process.uptimeMs() }),
    ],
  };
}
