import type { PendingCall, RegistryHost } from '../../intercept/registry/host.js';
import type { Service } from '../../sim/net/service.js';
import { currentProcess } from '../../sim/node/current-process.js';
import type { ProcessTable } from '../../sim/processes/process-table.js';
import { SimulatedProcess } from '../../sim/processes/simulated-process.js';
import type { Driver } from '../../sim/time/driver.js';

interface Parts extends Pick<RegistryHost, 'pipeline' | 'rules'> {
  readonly driver: Driver;
  readonly processes: Pick<ProcessTable, 'named'>;
  /** What processes reach in memory, by its port on loopback. */
  readonly services: Map<number, Service>;
}

export function createRegistryHost({ driver, processes, pipeline, rules, services }: Parts): RegistryHost {
  const { clock, act } = driver;

  function beginCall(): PendingCall | undefined {
    const sender = currentProcess();
    if (!(sender instanceof SimulatedProcess) || !processes.named(sender.name)) return undefined;
    const call: PendingCall = {
      sender,
      finish: (task) =>
        clock.afterRoundTrip(() =>
          sender.deliver(() => {
            sender.timers.noteEvent();
            sender.setKeepsAlive(call, false);
            task();
          }),
        ),
    };
    sender.setKeepsAlive(call, true);
    return call;
  }

  return {
    act,
    beginCall,
    pipeline,
    rules,
    offer: (port, service) => void services.set(port, service),
  };
}
