import type { Timer } from '../../base/clock.js';
import type { Mover } from '../time/deadline.js';
import type { Demand } from '../time/demand.js';
import type { Driver } from '../time/driver.js';
import { afterRealTime } from '../time/real-time.js';
import { TICK_MS } from '../time/stopwatch.js';

export interface Span {
  readonly mover: Mover;
  /** In cluster time. */
  readonly until: number;
  /** It is asked again and again. */
  realMsLeft?(): number;
  /** While this is true the clock skips only to an event, and the span is over once none is due within it. */
  keepsRealTime?(): boolean;
  isCutShort?(): boolean;
  readonly holdLimitMs?: number | undefined;
}

/** Lets everything run until both moments have come, and all that is due by then has happened. */
export function passTime(driver: Driver, span: Span): Promise<void> {
  const { clock, demands } = driver;
  const { mover, keepsRealTime, isCutShort, holdLimitMs } = span;
  // A test advances the clock to give its apps time, which they do not have while a fault lasts.
  const isExtended = mover === 'advance';
  let until = span.until + (isExtended ? Math.max(0, demands.excusedUntil - clock.now()) : 0);
  return new Promise((resolve, reject) => {
    let alarm: Timer | undefined;
    const leave = () => {
      alarm?.cancel();
      demands.remove(demand);
    };
    const demand: Demand = {
      mover,
      holdLimitMs,
      get limit() {
        return until;
      },
      extend(ms) {
        if (isExtended) until += ms;
      },
      get keepsRealTime() {
        return keepsRealTime?.() ?? false;
      },
      get wantsLimit() {
        return !demand.keepsRealTime || driver.speed === 'real';
      },
      watchesProcesses: false,
      poll() {
        const realMsLeft = Math.max(span.realMsLeft?.() ?? 0, clock.skips ? 0 : until - clock.now());
        const hasPassed = () => clock.now() >= until || (!demand.wantsLimit && clock.nextDueAt > until);
        if (isCutShort?.() || (realMsLeft <= 0 && hasPassed())) {
          leave();
          resolve();
          return 'acted';
        }
        if (realMsLeft > 0) {
          alarm ??= afterRealTime(Math.min(realMsLeft, TICK_MS), () => {
            alarm = undefined;
            driver.wake();
          });
        }
        return 'idle';
      },
      abort(error) {
        leave();
        reject(error);
      },
    };
    demands.add(demand);
  });
}
