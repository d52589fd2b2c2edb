import { toMilliseconds } from '../../base/duration.js';
import type { WaitOptions } from './wait-options.js';

export interface WaitLimits {
  readonly timeoutMs: number;
  readonly hasOwnTimeout: boolean;
  /** Absent where the test gave none. The default depends on what is going on at each moment. */
  readonly realTimeoutMs: number | undefined;
  readonly quietMs: number;
  readonly hasOwnQuiet: boolean;
}

export function waitLimits({ timeout, realTimeout, quiet }: WaitOptions = {}): WaitLimits {
  return {
    timeoutMs: toMilliseconds(timeout ?? '10m', 'timeout'),
    hasOwnTimeout: timeout !== undefined,
    realTimeoutMs: realTimeout === undefined ? undefined : toMilliseconds(realTimeout, 'realTimeout'),
    quietMs: toMilliseconds(quiet ?? '1m', 'quiet'),
    hasOwnQuiet: quiet !== undefined,
  };
}
