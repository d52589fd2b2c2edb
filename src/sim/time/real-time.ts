import { performance } from 'node:perf_hooks';
import timers from 'node:timers';
import type { Timer } from '../../base/clock.js';
import { outsideProcesses } from '../node/current-process.js';
import { hostRealm } from '../node/host-realm.js';

// Taken once, so that neither fake timers nor a simulated process's can stand in for them.
const { setTimeout, clearTimeout, setInterval, setImmediate, clearImmediate } = timers;
const elapsedMs = outsideProcesses(() => performance.now.bind(performance));
const originMs = performance.timeOrigin;
const LONGEST_DELAY_MS = 2 ** 31 - 1;

export const realNextTick = outsideProcesses(() => hostRealm.process.nextTick);
export const realTimers = { setTimeout, clearTimeout, setInterval, setImmediate, clearImmediate };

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
