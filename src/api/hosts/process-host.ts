import { type Address, LOOPBACK } from '../../base/address.js';
import type { Random } from '../../base/random.js';
import type { Endpoint } from '../../intercept/kafka/listener-set.js';
import type { PlacedListener } from '../../intercept/net/layout.js';
import type { ProcessHost } from '../../sim/processes/process-host.js';
import { planClient } from '../security/client-settings.js';
import type { Settings } from '../settings.js';
import type { TestBed } from '../test-bed.js';

const KAFKA_PORT = 9092;

/** What a test bed hands its processes. */
export function createProcessHost(bed: TestBed, settings: Settings, random: Random, idSeed: string): ProcessHost {
  const { clock, act, wake } = bed.driver;
  const { addresses, outsideIo } = settings;

  function endpointAt(address: Address, listener: PlacedListener): Endpoint | undefined {
    const { brokerIds } = bed.target;
    const ofBroker = (index: number) => ({ broker: Number(brokerIds[index % brokerIds.length]), listener });
    const listed = addresses.findIndex(({ host, port }) => host === address.host && port === address.port);
    if (listed >= 0) return ofBroker(listed);
    return bed.main.endpointAt(address) ?? (address.port === KAFKA_PORT ? ofBroker(0) : undefined);
  }

  return {
    clock,
    act,
    wake,
    random,
    idSeed,
    outsideIo,
    endpointAt,
    planClient: (options) => planClient(settings, options),
    serviceAt: ({ host, port }) => (host === LOOPBACK || host === 'localhost' ? bed.services.get(port) : undefined),
    network: bed.network,
    fail: bed.fail,
    record(happening) {
      clock.version++;
      wake();
      bed.history.record(happening);
    },
    passPoint: (visit, proceed) => bed.gate.point(visit, proceed),
    noteOutsideTraffic(process) {
      bed.outsideTalkers.add(process);
      bed.progress.note(false);
      bed.driver.steps++;
      wake();
    },
    wait: (promise, description, options) => bed.waits.wait(promise, description, options),
  };
}
