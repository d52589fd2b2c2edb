import { performance } from 'node:perf_hooks';
import type { Timer } from '../../base/clock.js';
import { outsideProcesses } from '../node/current-process.js';
import { hostRealm, oncePerThread } from '../node/host-realm.js';
import { beneathFakes } from '../node/test-doubles.js';
import { unfakedTimers } from './unfaked-timers.js';

// Taken once, so that neither fake timers nor a simulated process's can stand in for them.
const real = oncePerThread('real-time', () => {
  const { prototype } = performance.constructor;
  return {
    timers: unfakedTimers(),
    nextTick: beneathFakes(hostRealm.process.nextTick, 'nextTick'),
    queueMicrotask: beneathFakes(hostRealm.queueMicrotask, 'queueMicrotask'),
    elapsedMs: prototype.now.bind(performance) as () => number,
    originMs: Reflect.get(prototype, 'timeOrigin', performance) as number,
  };
});
const { elapsedMs, originMs } = real;
const { setTimeout, clearTimeout, setImmediate } = real.timers;
const LONGEST_DELAY_MS = 2 ** 31 - 1;

export const realNextTick = real.nextTick;
export const realQueueMicrotask = real.queueMicrotask;
export const realTimers = real.timers;

/** Milliseconds since the epoch, with a fraction. It never goes back. */
export function realNow(): number {
  return originMs + elapsedMs();
}

export function afterRealTime(delayMs: number, fire: () => void): Timer {
  const timeout = outsideProcesses(() => setTimeout(fire, Math.min(Math.max(1, Math.ceil(delayMs)), LONGEST_DELAY_MS)));
  return { cancel: () => clearTimeout(timeout) };
}

/** Calls `task` once every microtask has run. */
export function onNextTurn(task: () => void): void {
  outsideProcesses(() => setImmediate(task));
}
