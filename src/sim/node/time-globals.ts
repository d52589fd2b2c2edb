import { performance } from 'node:perf_hooks';
import { promisify } from 'node:util';
import { realNextTick, realTimers } from '../time/real-time.js';
import { outsideProcesses } from './current-process.js';
import { hostRealm } from './host-realm.js';
import { processContext } from './process-context.js';
import { sharedSlot, splitProperty } from './split-property.js';
import { callerKeepsRealTime } from './timer-adoption.js';

const real = outsideProcesses(() => ({
  Date,
  random: Math.random,
  hrtime: hostRealm.process.hrtime,
  queueMicrotask: hostRealm.queueMicrotask,
  performance,
  performanceNow: performance.now.bind(performance),
}));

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

function timerFunction(repeats: boolean) {
  const setRealTimer = repeats ? realTimers.setInterval : realTimers.setTimeout;
  return function setTimer(callback: (...args: unknown[]) => void, delay?: number, ...args: unknown[]): unknown {
    const process = processContext();
    if (process && typeof callback === 'function' && !keepsRealTime(callback, setTimer)) {
      return process.timers.set(callback, delay, args, repeats);
    }
    return outsideProcesses(() => setRealTimer(callback, delay, ...args));
  };
}

const setTimer = Object.assign(timerFunction(false), {
  [promisify.custom]: promisify(realTimers.setTimeout),
});

function clearTimer(timer: Parameters<typeof clearTimeout>[0]): void {
  if (!processContext()?.timers.clear(timer)) realTimers.clearTimeout(timer);
}

const now = () => processContext()?.now() ?? real.Date.now();

const ProcessDate = new Proxy(real.Date, {
  construct: (target, args, newTarget) => Reflect.construct(target, args.length > 0 ? args : [now()], newTarget),
  apply: () => new real.Date(now()).toString(),
  get: (target, key) => (key === 'now' ? now : Reflect.get(target, key)),
});

function hrtime(previous?: [number, number]): [number, number] {
  const process = processContext();
  if (!process) return real.hrtime(previous);
  const nanoseconds = process.uptimeMs() * 1e6 - (previous ? previous[0] * 1e9 + previous[1] : 0);
  return [Math.floor(nanoseconds / 1e9), nanoseconds % 1e9];
}
hrtime.bigint = (): bigint => {
  const process = processContext();
  return process ? BigInt(process.uptimeMs()) * 1_000_000n : real.hrtime.bigint();
};

/** Gives simulated processes the cluster's clock and seed, whatever fake timers the test has. Returns the undoings. */
export function splitTimeGlobals(): (() => void)[] {
  const inside: [owner: object, values: Record<string, unknown>][] = [
    [
      globalThis,
      {
        setTimeout: setTimer,
        setInterval: timerFunction(true),
        clearTimeout: clearTimer,
        clearInterval: clearTimer,
        setImmediate: realTimers.setImmediate,
        clearImmediate: realTimers.clearImmediate,
        queueMicrotask: real.queueMicrotask,
        Date: ProcessDate,
        performance: real.performance,
      },
    ],
    [process, { hrtime, nextTick: realNextTick }],
    [real.performance, { now: () => processContext()?.uptimeMs() ?? real.performanceNow() }],
    [Math, { random: () => processContext()?.state.launch.random.next() ?? real.random() }],
  ];
  return inside.flatMap(([owner, values]) =>
    Object.entries(values).map(([key, value]) => splitProperty(owner, key, sharedSlot(value))),
  );
}
