import type { Timer } from '../../base/clock.js';
import { protectNextTick } from '../node/next-tick.js';
import { afterRealTime, realNextTick, realNow } from './real-time.js';

/** The part of what `sinon.useFakeTimers()` returns that a cluster follows. */
export interface FakeClock {
  readonly now: number;
  tick(ms: number): unknown;
  setTimeout(callback: () => void, delayMs: number): unknown;
  clearTimeout(timer: never): unknown;
}

/** Where a cluster's time comes from. */
export interface TimeSource {
  now(): number;
  /** Absent where time cannot be made to skip. */
  moveTo?(time: number): void;
  /** Absent where time moves only by `moveTo`. */
  alarm?(delayMs: number, ring: () => void): Timer;
  release?(): void;
}

export function manualTime(start: number): TimeSource {
  let time = start;
  return {
    now: () => time,
    moveTo(later) {
      time = later;
    },
    release: protectNextTick(),
  };
}

export function realTime(start: number | undefined): TimeSource {
  const offset = (start ?? Date.now()) - realNow();
  return { now: () => Math.floor(realNow() + offset), alarm: afterRealTime, release: protectNextTick() };
}

export function followedTime(fake: FakeClock): TimeSource {
  // sinon fakes process.nextTick by default, through this method, and without that no socket of Node's works.
  const fakeNextTick: unknown = Reflect.get(fake, 'nextTick');
  Reflect.set(fake, 'nextTick', realNextTick);
  return {
    release: () => void Reflect.set(fake, 'nextTick', fakeNextTick),
    now: () => fake.now,
    moveTo: (time) => void fake.tick(time - fake.now),
    alarm(delayMs, ring) {
      const timer = fake.setTimeout(ring, delayMs);
      return { cancel: () => void fake.clearTimeout(timer as never) };
    },
  };
}
