import { type Address, LOOPBACK } from '../../base/address.js';
import type { History } from '../../history/history.js';
import type { Endpoint, ListenerSet } from '../../intercept/kafka/listener-set.js';
import type { PlacedListener } from '../../intercept/net/layout.js';
import type { PointAdapter } from '../../intercept/points/operation.js';
import type { Service } from '../../sim/net/service.js';
import type { ProcessHost } from '../../sim/processes/process-host.js';
import type { Driver } from '../../sim/time/driver.js';
import type { Progress } from '../../sim/waits/progress.js';
import { planClient } from '../security/client-settings.js';
import type { Settings } from '../settings.js';

const KAFKA_PORT = 9092;

interface Parts extends Pick<ProcessHost, 'random' | 'idSeed' | 'network' | 'fail' | 'wait'> {
  readonly settings: Settings;
  readonly driver: Driver;
  readonly history: Pick<History, 'record'>;
  readonly progress: Progress;
  readonly points: Pick<PointAdapter, 'passCrashPoint'>;
  readonly brokerIds: readonly number[];
  /** What processes reach in memory, by its port on loopback. */
  readonly services: ReadonlyMap<number, Service>;
  /** Gets the name of each simulated process that talks to a server outside the cluster. */
  readonly outsideTalkers: Set<string>;
  /** Those for clients that belong to no process. */
  listeners(): ListenerSet;
}

export function createProcessHost(parts: Parts): ProcessHost {
  const { settings, random, idSeed, driver, history, progress, network, points, brokerIds, services, fail, wait } =
    parts;
  const { clock, act, wake } = driver;
  const { addresses, outsideIo } = settings;

  function endpointAt(address: Address, listener: PlacedListener): Endpoint | undefined {
    const ofBroker = (index: number) => ({ broker: Number(brokerIds[index % brokerIds.length]), listener });
    const listed = addresses.findIndex(({ host, port }) => host === address.host && port === address.port);
    if (listed >= 0) return ofBroker(listed);
    return parts.listeners().endpointAt(address) ?? (address.port === KAFKA_PORT ? ofBroker(0) : undefined);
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
    serviceAt: ({ host, port }) => (host === LOOPBACK || host === 'localhost' ? services.get(port) : undefined),
    network,
    fail,
    record(happening) {
      clock.version++;
      wake();
      history.record(happening);
    },
    passPoint: (point, proceed) => points.passCrashPoint(point, proceed),
    noteOutsideTraffic(process) {
      parts.outsideTalkers.add(process);
      progress.note(false);
      driver.steps++;
      wake();
    },
    wait,
  };
}
