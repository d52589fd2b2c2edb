import { AsyncResource } from 'node:async_hooks';
import type { Socket } from 'node:net';
import type { Address } from '../../base/address.js';
import { captureOrigin } from '../processes/misuse.js';
import type { ProcessClock } from '../processes/process-host.js';
import type { SimulatedProcess } from '../processes/simulated-process.js';
import type { MemoryRoute } from './memory-socket.js';

/** The way for a socket that a simulated process is dialling, in memory and on the cluster's clock. */
export function memoryRoute(
  process: SimulatedProcess<unknown>,
  socket: Socket,
  { address, accept, clock }: { address: Address; accept: MemoryRoute['accept']; clock: ProcessClock },
): MemoryRoute {
  const origin = captureOrigin();
  const context = new AsyncResource('KafkaDoubleSocket', { requireManualDestroy: true });
  return {
    address,
    accept,
    toCluster(task) {
      if (process.isAlive) clock.defer(task);
    },
    toClient(task) {
      const arrive = () => {
        process.timers.noteEvent();
        context.runInAsyncScope(task);
      };
      if (process.isAlive) clock.afterRoundTrip(() => process.deliver(arrive));
    },
    mayWrite: () => process.mayWrite(origin, true),
    setKeepsAlive: (keepsAlive) => process.setKeepsAlive(socket, keepsAlive),
    after: (delayMs, fire) => process.after(delayMs, () => process.deliver(() => context.runInAsyncScope(fire))),
  };
}
