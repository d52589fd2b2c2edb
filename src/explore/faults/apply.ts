import { disconnect, fail } from '../../intercept/effects.js';
import type { Interception } from '../../intercept/operation.js';
import type { PlannedFault } from '../schedule.js';
import type { FaultHost } from './fault-host.js';
import { crashProcess, pauseProcess, rebalanceGroup, stopProcess } from './process-faults.js';
import { makeLate, splitFetch } from './reorders.js';
import { crashBroker, crashLeaderOfLaggards, refuseAll, silenceBroker } from './server-faults.js';

/** What the fault does at once is done before this returns. The promise is for the recovery. */
export async function applyFault(host: FaultHost, fault: PlannedFault, at: Interception): Promise<void> {
  const { kind, process, error, variant } = fault;
  switch (kind) {
    case 'crash':
      return crashProcess(host, process, at);
    case 'stop':
      return stopProcess(host, process, at);
    case 'pause':
      return pauseProcess(host, process, at);
    case 'rebalance':
      return rebalanceGroup(host, process, at);
    case 'lost-response':
      return disconnect(at, 'the response was lost');
    case 'error':
      return error === undefined ? at.proceed() : fail(at, { error });
    case 'outage':
      return refuseAll(host, at);
    case 'broker-crash':
      return variant ? crashLeaderOfLaggards(host, at) : crashBroker(host, at);
    case 'broker-silence':
      return silenceBroker(host, at);
    case 'reorder':
      return variant === 'first' || variant === 'last' ? splitFetch(host, at, variant) : makeLate(host, at);
    default:
      return at.proceed();
  }
}
