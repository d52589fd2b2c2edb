import { subscribe, unsubscribe } from 'node:diagnostics_channel';
import type { Service } from '../sim/net/service.js';
import { currentProcess } from '../sim/node/current-process.js';
import { SimulatedProcess } from '../sim/processes/simulated-process.js';
import type { Driver } from '../sim/time/driver.js';
import { afterRealTime, onNextTurn } from '../sim/time/real-time.js';

const PATIENCE_MS = 2000;
/** undici, which is behind `fetch`, says so once it could write. */
const READY = 'undici:client:connected';

/**
 * Holds time from a connection to an HTTP service until its request. In between, `fetch` may be compiling its parser,
 * which nothing else shows. After an abort it also opens a spare connection, which is closed here, since its pool would
 * hand that to another process.
 */
export function awaitingFirstRequest(service: Service, { clock, act }: Driver): Service {
  return (wire, process) => {
    const listener = service(wire, process);
    if (!(process instanceof SimulatedProcess)) return listener;
    let isSilent = true;
    let endHold: (() => void) | undefined;

    const isRunning = () => process.isAlive && !process.isPaused;
    const onReady = () => {
      if (currentProcess() !== process) return;
      // A process that had exited would not hear of the close.
      process.setKeepsAlive(wire, true);
      onNextTurn(() =>
        act(() =>
          clock.defer(() => {
            if (isSilent) wire.close();
            stopWaiting();
          }),
        ),
      );
    };
    function stopWaiting(): void {
      isSilent = false;
      endHold?.();
      endHold = undefined;
      unsubscribe(READY, onReady);
    }
    const hold = (): void => {
      if (!isRunning()) stopWaiting();
      if (!isSilent) return;
      const endWork = process.work.beginOwn('its HTTP client');
      const timer = afterRealTime(PATIENCE_MS, stopWaiting);
      endHold = () => {
        timer.cancel();
        endWork();
      };
    };
    const heard = () => {
      stopWaiting();
      process.setKeepsAlive(wire, false);
    };
    // Just before the process hears that it is connected, and just after.
    clock.afterRoundTrip(() => isSilent && isRunning() && subscribe(READY, onReady));
    clock.defer(() => clock.afterRoundTrip(hold));

    return {
      drained: () => listener.drained(),
      received(chunk) {
        heard();
        listener.received(chunk);
      },
      hungUp() {
        heard();
        listener.hungUp();
      },
    };
  };
}
