import type { Timer } from '../../base/clock.js';
import type { Mover } from '../time/deadline.js';
import type { Driver } from '../time/driver.js';
import { afterRealTime, realNow } from '../time/real-time.js';

export interface Span {
  readonly mover: Mover;
  /** In cluster time. */
  readonly until: number;
  readonly untilRealTime?: number;
  isCutShort?(): boolean;
}

/** Lets everything run until both moments have come, and all that is due by then has happened. */
export function passTime(driver: Driver, { mover, until, untilRealTime = 0, isCutShort }: Span): Promise<void> {
  const { clock } = driver;
  return new Promise((resolve, reject) => {
    let alarm: Timer | undefined;
    const leave = () => {
      alarm?.cancel();
      driver.remove(demand);
    };
    const demand = {
      mover,
      limit: until,
      wantsLimit: true,
      watchesProcesses: false,
      poll(): 'acted' | 'idle' {
        const realMsLeft = Math.max(untilRealTime && untilRealTime - realNow(), clock.skips ? 0 : until - clock.now());
        if (isCutShort?.() || (realMsLeft <= 0 && clock.now() >= until)) {
          leave();
          resolve();
          return 'acted';
        }
        if (realMsLeft > 0) {
          alarm ??= afterRealTime(realMsLeft, () => {
            alarm = undefined;
            driver.wake();
          });
        }
        return 'idle';
      },
      abort(error: unknown) {
        leave();
        reject(error);
      },
    };
    driver.add(demand);
  });
}
