import type { History } from '../../history/history.js';
import { isIdle } from '../../history/idle.js';
import { Gateway, type GatewayHost, gatewayOf } from '../../intercept/calls/gateway.js';
import { SpyPoints } from '../../intercept/spies/spy-points.js';
import type { Driver } from '../../sim/time/driver.js';
import type { Progress } from '../../sim/waits/progress.js';

interface Parts extends Pick<GatewayHost, 'pipeline' | 'provided' | 'fail'> {
  readonly driver: Driver;
  readonly history: History;
  readonly progress: Progress;
}

/** What makes operations of all that one cluster's processes call besides Kafka. */
export function createCalls({ driver, progress, ...parts }: Parts): { gateway: Gateway; spies: SpyPoints } {
  const { clock, holds, act, demands } = driver;
  const gateway = new Gateway({ ...parts, clock, holds, act, noteProgress: () => progress.noteWaiting() });
  demands.onAdded = () => gateway.servers.settle();
  parts.history.watch({
    applied({ process }, request, response) {
      const carriesRecords = request.api === 'Produce' || request.api === 'Fetch' || request.api === 'ShareFetch';
      if (process !== undefined && carriesRecords && gateway.hasCalls && !isIdle(request, response))
        gateway.noteWork(process);
    },
  });
  const spies = new SpyPoints({ pipeline: parts.pipeline, act, owns: (caller) => gatewayOf(caller) === gateway });
  return { gateway, spies };
}
