import type { TLSSocket } from 'node:tls';
import { type Address, formatAddress, isLoopback, LOOPBACK } from '../../base/address.js';
import { KafkaDoubleError } from '../../base/errors.js';
import type { Endpoint, ListenerSet } from '../../intercept/kafka/listener-set.js';
import type { Network } from '../../intercept/kafka/network.js';
import type { PlacedListener } from '../../intercept/net/layout.js';
import { reportTo, tcpWire } from '../../intercept/net/tcp.js';
import { withHandshake, withoutHandshake } from '../../intercept/net/tls-socket.js';
import type { MemoryRoute } from '../../sim/net/memory-socket.js';
import type { Service } from '../../sim/net/service.js';
import type { ClientOptions } from '../../sim/processes/client-settings.js';
import type { Dial, OpenAccess } from '../../sim/processes/process-host.js';
import { planClient } from '../security/client-settings.js';
import type { Settings } from '../settings.js';
import { isBrokerAddress, isHostedName } from './broker-addresses.js';

export interface AccessParts {
  readonly settings: Settings;
  readonly network: Pick<Network, 'openListeners'>;
  readonly brokerIds: readonly number[];
  /** What processes reach in memory, by its port on loopback. */
  readonly services: ReadonlyMap<number, Service>;
  /** Those for clients that belong to no process. */
  listeners(): ListenerSet;
  act(task: () => void): void;
}

/** Checks a process's `client` option at once. Each of its starts then gets listeners of its own. */
export function planAccess(parts: AccessParts, options: ClientOptions | undefined): OpenAccess {
  const { settings, network, services } = parts;
  const plan = planClient(settings, options);
  return async (client) => {
    const own = await network.openListeners(client);
    const find = (address: Address) => {
      const endpoint = own.endpointAt(address) ?? endpointAt(parts, address, plan.listener);
      if (endpoint) own.dialled.add(address.host);
      return endpoint;
    };
    const serviceAt = ({ host, port }: Address) =>
      host === LOOPBACK || host === 'localhost' ? services.get(port) : undefined;
    return {
      get traffic() {
        return own.traffic;
      },
      brokerPortAt(address) {
        const endpoint = find(address);
        return endpoint && { port: own.portOf(endpoint), isAsDialled: own.endpointAt(address) !== undefined };
      },
      isBrokerHost: (name) => isHostedName(name) || settings.addresses.some(({ host }) => host === name),
      trustedCertificate: () => (settings.layout.tls?.isTrusted ? settings.layout.tls.childAuthority() : undefined),
      serviceAt(address) {
        const service = serviceAt(address);
        return service && ((socket) => reportTo(service(tcpWire(socket), client), socket, parts.act));
      },
      get hasOpenConnections() {
        return own.hasOpenConnections;
      },
      settings: (other) => (other ? planClient(settings, other) : plan).settingsAt(own),
      resume: () => own.resume(),
      release: (how) => own.release(how),
      route(dial) {
        const service = 'encrypted' in dial.socket ? undefined : serviceAt(dial.address);
        if (service) return dial.routeWith((wire) => service(wire, client));
        const endpoint = find(dial.address);
        return endpoint && routeToBroker(dial, own, endpoint, client.name);
      },
    };
  };
}

/** Where one of the cluster's own addresses leads, or a hard-coded one, which stands for the process's `listener`. */
function endpointAt(parts: AccessParts, address: Address, listener: PlacedListener): Endpoint | undefined {
  const { brokerIds, settings } = parts;
  const ofBroker = (index: number) => ({ broker: Number(brokerIds[index % brokerIds.length]), listener });
  // A child has looked "localhost" up by now.
  const isSame = (host: string) => host === address.host || (host === 'localhost' && isLoopback(address.host));
  const listed = settings.addresses.findIndex(({ host, port }) => isSame(host) && port === address.port);
  if (listed >= 0) return ofBroker(listed);
  return parts.listeners().endpointAt(address) ?? (isBrokerAddress(address) ? ofBroker(0) : undefined);
}

function routeToBroker(dial: Dial, listenerSet: ListenerSet, endpoint: Endpoint, process: string): MemoryRoute | Error {
  const { socket, address, options, hold } = dial;
  const isTls = 'encrypted' in socket;
  const route = dial.routeWith((wire) => listenerSet.accept(endpoint, wire));
  const policy = listenerSet.tlsPolicyOf(endpoint.listener);
  if (policy && !isTls) return withoutHandshake(route, listenerSet, endpoint);
  if (policy)
    return withHandshake(route, { socket: socket as TLSSocket, options, listenerSet, endpoint, policy, hold });
  if (!isTls) return route;
  const what = listenerSet.hasTls ? 'that listener is' : "the cluster's listeners are";
  return new KafkaDoubleError(
    `${process} dialled ${formatAddress(address)} with TLS, but ${what} plaintext. ` +
      "Turn the client's ssl setting off for this test, or give it a listener with TLS: see the option `security`.",
  );
}
