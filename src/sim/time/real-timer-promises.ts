import type { TimerOptions } from 'node:timers';
import timers from 'node:timers';
import timersPromises from 'node:timers/promises';
import { oncePerThread } from '../node/host-realm.js';
import { isTestDouble } from '../node/test-doubles.js';
import { realTimers } from './real-time.js';

type TimerPromises = Pick<typeof timersPromises, 'setTimeout' | 'setImmediate' | 'setInterval'>;

function whenFired<T>(
  set: (fire: () => void) => NodeJS.Timeout | NodeJS.Immediate,
  value: T,
  options: TimerOptions = {},
) {
  const { signal, ref = true } = options;
  return new Promise<T>((resolve, reject) => {
    const timer = set(() => {
      signal?.removeEventListener('abort', abort);
      resolve(value);
    });
    const abort = () => {
      timer[Symbol.dispose]();
      const error = new Error('The operation was aborted', { cause: signal?.reason });
      reject(Object.assign(error, { name: 'AbortError', code: 'ABORT_ERR' }));
    };
    if (!ref) timer.unref();
    if (signal?.aborted) abort();
    else signal?.addEventListener('abort', abort, { once: true });
  });
}

const rebuilt: TimerPromises = {
  setTimeout: <T>(delay?: number, value?: T, options?: TimerOptions) =>
    whenFired((fire) => realTimers.setTimeout(fire, delay), value as T, options),
  setImmediate: <T>(value?: T, options?: TimerOptions) => whenFired(realTimers.setImmediate, value as T, options),
  async *setInterval<T>(delay?: number, value?: T, options?: TimerOptions) {
    for (;;) yield await rebuilt.setTimeout(delay, value, options);
  },
};

/** Those of `timers/promises`, or their equals where fake timers have replaced them before this package loaded. */
export const realTimerPromises = oncePerThread('real-timer-promises', (): TimerPromises => {
  const pick = <K extends keyof TimerPromises>(key: K) => (isTestDouble(timers[key]) ? rebuilt : timersPromises)[key];
  return { setTimeout: pick('setTimeout'), setImmediate: pick('setImmediate'), setInterval: pick('setInterval') };
});
