import type { RegistryHost, Visit } from '../intercept/registry/host.js';
import { currentProcess } from '../sim/node/current-process.js';
import { SimulatedProcess } from '../sim/processes/simulated-process.js';
import { awaitingFirstRequest } from './first-request.js';
import type { TestBed } from './test-bed.js';

/** What a test bed hands a schema registry. */
export function createRegistryHost(bed: TestBed): RegistryHost {
  const { clock, act } = bed.driver;

  function beginVisit(): Visit | undefined {
    const sender = currentProcess();
    if (!(sender instanceof SimulatedProcess) || !bed.processes.named(sender.name)) return undefined;
    const visit: Visit = {
      sender,
      finish: (task) =>
        clock.afterRoundTrip(() =>
          sender.deliver(() => {
            sender.timers.noteEvent();
            sender.setKeepsAlive(visit, false);
            task();
          }),
        ),
    };
    sender.setKeepsAlive(visit, true);
    return visit;
  }

  return {
    act,
    beginVisit,
    faults: bed.faultHost,
    stage: bed.faults,
    offer: (port, service) => void bed.services.set(port, awaitingFirstRequest(service, bed.driver)),
  };
}
