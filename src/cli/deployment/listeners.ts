import type { Address } from '../../base/address.js';
import { SECURITY_PROTOCOLS, type SecurityProtocol } from '../../kafka/cluster/security/listeners.js';
import { hintFor } from './broker-settings.js';
import type { Deployment } from './deployment.js';
import { OLD_ADDRESS_KEYS } from './keys.js';

const ENDPOINT = /^([\w-]+):\/\/(?:\[([\da-f:.]+)\]|([\w.-]*)):(\d{1,5})$/i;
const LAST_PORT = 65535;

/** A host that the settings leave out is ''. */
export interface DeployedListener extends Address {
  readonly name: string;
  readonly protocol: SecurityProtocol;
  readonly advertised: Address | undefined;
  /** The setting that it comes from. */
  readonly key: string;
}

/** Those that clients use. The double's controller has no port. */
export function takeListeners(deployment: Deployment): DeployedListener[] {
  const controllers = (deployment.takeList('controller.listener.names') ?? ['CONTROLLER']).map((name) =>
    name.toUpperCase(),
  );
  const protocols = takeProtocols(deployment);
  translateOldAddress(deployment);
  const advertised = takeEndpoints(deployment, 'advertised.listeners');
  const listeners = takeEndpoints(deployment, 'listeners');
  const key = listeners.size > 0 ? 'listeners' : 'advertised.listeners';
  // As the images do.
  if (listeners.size === 0) for (const [name, { port }] of advertised) listeners.set(name, { host: '', port });

  const stray = [...advertised.keys()].find((name) => !listeners.has(name) && !controllers.includes(name));
  if (stray)
    throw deployment.error('advertised.listeners', `${stray} is advertised, but "listeners" has no such name.`);
  if (listeners.size > 0 && [...listeners.keys()].every((name) => controllers.includes(name))) {
    throw deployment.error(key, "there is no listener for clients. Give a broker's settings, not a controller's.");
  }
  return [...listeners].flatMap(([name, address]) => {
    if (controllers.includes(name)) {
      deployment.ignore(key, "the controller's listener, which is not opened", name);
      return [];
    }
    const protocol = protocols.get(name) ?? protocolCalled(name);
    if (protocol) return { name, protocol, key, ...address, advertised: advertised.get(name) };
    throw deployment.error(key, `${name} has no protocol. Add ${name}:PLAINTEXT to "listener.security.protocol.map".`);
  });
}

/** As Kafka did until 3.0, where there are no listeners. */
function translateOldAddress(deployment: Deployment): void {
  if (deployment.keys.some((key) => key === 'listeners' || key === 'advertised.listeners')) return;
  const [host, port, toHost, toPort] = OLD_ADDRESS_KEYS.map((key) =>
    deployment.take(key) ? deployment.propertyOf(key) : undefined,
  );
  const [bound, advertised] = [host ?? port ?? toHost ?? toPort, toHost ?? toPort];
  const endpoint = (name = '', number = port?.value ?? '9092') => `PLAINTEXT://${name}:${number}`;
  if (bound) deployment.set('listeners', { ...bound, value: endpoint(host?.value) });
  if (!advertised) return;
  const value = endpoint(toHost?.value ?? host?.value ?? 'localhost', toPort?.value);
  deployment.set('advertised.listeners', { ...advertised, value });
}

function takeEndpoints(deployment: Deployment, key: string): Map<string, Address> {
  const endpoints = new Map<string, Address>();
  for (const text of deployment.takeList(key) ?? []) {
    const [, name, ipv6, host = '', port] = ENDPOINT.exec(text) ?? [];
    if (name === undefined || Number(port) > LAST_PORT) {
      throw deployment.error(
        key,
        `expected an address such as PLAINTEXT://localhost:9092, but got "${text}".${hintFor(text)}`,
      );
    }
    if (endpoints.has(name.toUpperCase())) throw deployment.error(key, `two listeners are called ${name}.`);
    endpoints.set(name.toUpperCase(), { host: ipv6 ?? host, port: Number(port) });
  }
  return endpoints;
}

function takeProtocols(deployment: Deployment): Map<string, SecurityProtocol> {
  const key = 'listener.security.protocol.map';
  const pairs = (deployment.takeList(key) ?? []).map((text) => {
    const [name = '', typed = ''] = text.split(':').map((part) => part.trim().toUpperCase());
    const protocol = protocolCalled(typed);
    if (protocol) return [name, protocol] as const;
    throw deployment.error(
      key,
      `expected NAME: and one of ${SECURITY_PROTOCOLS.join(', ')}, but got "${text}".${hintFor(text)}`,
    );
  });
  return new Map(pairs);
}

function protocolCalled(name: string): SecurityProtocol | undefined {
  return SECURITY_PROTOCOLS.find((protocol) => protocol === name);
}
