import { toMilliseconds } from '../../base/duration.js';
import type { WaitOptions } from './wait-options.js';

export interface WaitLimits {
  readonly timeoutMs: number;
  readonly hasOwnTimeout: boolean;
  readonly realTimeoutMs: number;
  readonly quietMs: number;
  readonly realQuietMs: number;
}

export function waitLimits(options: WaitOptions = {}, isRealKafka: boolean): WaitLimits {
  const { timeout = '10m', realTimeout = isRealKafka ? '60s' : '4s', quiet } = options;
  return {
    timeoutMs: toMilliseconds(timeout, 'timeout'),
    hasOwnTimeout: options.timeout !== undefined,
    realTimeoutMs: toMilliseconds(realTimeout, 'realTimeout'),
    quietMs: toMilliseconds(quiet ?? '1m', 'quiet'),
    realQuietMs: toMilliseconds(quiet ?? 100, 'quiet'),
  };
}
