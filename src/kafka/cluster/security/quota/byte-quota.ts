import type { Caller } from '../../environment.js';
import type { NodeContext } from '../../node-context.js';
import { limitFor } from './limits.js';
import { Meters, type Throttle } from './meters.js';
import { WindowedRate } from './windowed-rate.js';

const MAX_INT32 = 2 ** 31 - 1;

export interface ByteQuota {
  /** The most that a client with no past can use at once. */
  readonly burstBytes: number;
  charge(bytes: number): Throttle | undefined;
  /** As `charge`, for bytes that are sent only if there is no throttle. */
  chargeUnlessThrottled(bytes: number): Throttle | undefined;
}

const meters = new Meters<WindowedRate>();

/** `undefined` for a client that has no such quota. */
export function byteQuota(
  { broker, caller }: { readonly broker: Pick<NodeContext, 'clock' | 'config' | 'metadata'>; readonly caller: Caller },
  key: 'producer_byte_rate' | 'consumer_byte_rate',
): ByteQuota | undefined {
  const limit = limitFor(broker.metadata.quotas, caller, key);
  if (!limit) return undefined;
  const { config } = broker;
  const windows = { count: config.get('quota.window.num'), sizeMs: config.get('quota.window.size.seconds') * 1000 };
  const meter = meters.of(broker, limit.account, () => new WindowedRate(windows));
  const charge = (bytes: number) => {
    meter.usage.record(bytes, meter.now());
    const ms = meter.usage.excessMs(limit.perSecond, meter.now());
    return ms > 0 ? meter.throttle(Math.min(ms, MAX_INT32)) : undefined;
  };
  return {
    burstBytes: (limit.perSecond * (windows.count - 1) * windows.sizeMs) / 1000,
    charge,
    chargeUnlessThrottled(bytes) {
      const throttle = charge(bytes);
      if (throttle) meter.usage.record(-bytes, meter.now());
      return throttle;
    },
  };
}
