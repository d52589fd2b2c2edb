import type { Socket } from 'node:net';
import type { Address } from '../../base/address.js';
import type { Timer } from '../../base/clock.js';
import type { EventLabel } from '../events/event.js';
import { withCallSite } from '../node/call-sites.js';
import { FETCH_IS_READY } from '../node/fetch-channels.js';
import { captureContext, type ProcessScope } from '../processes/process-scope.js';
import type { ClusterClock } from '../time/cluster-clock.js';
import { realTimers } from '../time/real-time.js';
import type { MemoryRoute } from './memory-socket.js';

interface Dialler extends ProcessScope {
  readonly gone: { readonly promise: Promise<unknown> };
  readonly timers: ProcessScope['timers'] & { noteEvent(): void };
  after(delayMs: number, fire: () => void): Timer;
  mayWrite(origin: Error, isExclusive: boolean): boolean;
}

interface Destination {
  readonly address: Address;
  readonly accept: MemoryRoute['accept'];
  readonly clock: ClusterClock;
  /** Where it was dialled. */
  readonly origin: Error;
}

/** The way for a socket that a simulated process is dialling, in memory and on the cluster's clock. */
export function memoryRoute(
  process: Dialler,
  socket: Socket,
  { address, accept, clock, origin }: Destination,
): MemoryRoute {
  const context = captureContext();
  const label: EventLabel = { owner: process.name, kind: 'message' };
  let hasWritten = false;
  // After an abort `fetch` opens a spare connection, and its pool would hand that to another process.
  socket.once(FETCH_IS_READY as never, () => realTimers.setImmediate(() => hasWritten || socket.destroy()));
  return {
    address,
    accept,
    gone: process.gone.promise,
    toCluster(task) {
      if (process.isAlive) clock.defer(withCallSite(task));
    },
    toClient(task) {
      const arrive = () => {
        process.timers.noteEvent();
        context.runInAsyncScope(task);
      };
      if (process.isAlive) clock.afterRoundTrip(() => process.deliver(arrive), label);
    },
    mayWrite() {
      hasWritten = true;
      return process.mayWrite(origin, true);
    },
    setKeepsAlive: (keepsAlive) => process.setKeepsAlive(socket, keepsAlive),
    after: (delayMs, fire) => process.after(delayMs, () => process.deliver(() => context.runInAsyncScope(fire))),
  };
}
