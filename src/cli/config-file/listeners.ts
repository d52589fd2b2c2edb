import type { Address } from '../../base/address.js';
import { SECURITY_PROTOCOLS, type SecurityProtocol } from '../../kafka/cluster/security/listeners.js';
import { hintFor } from './broker-settings.js';
import type { ConfigFile } from './config-file.js';

const ENDPOINT = /^([\w-]+):\/\/(?:\[([\da-f:.]+)\]|([\w.-]*)):(\d{1,5})$/i;
const LAST_PORT = 65535;

/** A host that the file leaves out is ''. */
export interface FileListener extends Address {
  readonly name: string;
  readonly protocol: SecurityProtocol;
  readonly advertised: Address | undefined;
}

/** Those that clients use. The double's controller has no port. */
export function takeListeners(file: ConfigFile): FileListener[] {
  const controllers = (file.takeList('controller.listener.names') ?? ['CONTROLLER']).map((name) => name.toUpperCase());
  const protocols = takeProtocols(file);
  const advertised = takeEndpoints(file, 'advertised.listeners');
  const listeners = takeEndpoints(file, 'listeners');
  if (listeners.size === 0 && advertised.size > 0) listeners.set('PLAINTEXT', { host: '', port: 9092 });

  const stray = [...advertised.keys()].find((name) => !listeners.has(name) && !controllers.includes(name));
  if (stray) throw file.error('advertised.listeners', `${stray} is advertised, but "listeners" has no such name.`);
  if (listeners.size > 0 && [...listeners.keys()].every((name) => controllers.includes(name))) {
    throw file.error('listeners', "there is no listener for clients. Give a broker's file, not a controller's.");
  }
  return [...listeners].flatMap(([name, address]) => {
    if (controllers.includes(name)) {
      file.ignore(name, "the controller's listener, which is not opened");
      return [];
    }
    const protocol = protocols.get(name) ?? protocolCalled(name);
    if (protocol) return { name, protocol, ...address, advertised: advertised.get(name) };
    throw file.error(
      'listeners',
      `${name} has no protocol. Add ${name}:PLAINTEXT to "listener.security.protocol.map".`,
    );
  });
}

function takeEndpoints(file: ConfigFile, key: string): Map<string, Address> {
  const endpoints = new Map<string, Address>();
  for (const text of file.takeList(key) ?? []) {
    const [, name, ipv6, host = '', port] = ENDPOINT.exec(text) ?? [];
    if (name === undefined || Number(port) > LAST_PORT) {
      throw file.error(
        key,
        `expected an address such as PLAINTEXT://localhost:9092, but got "${text}".${hintFor(text)}`,
      );
    }
    if (endpoints.has(name.toUpperCase())) throw file.error(key, `two listeners are called ${name}.`);
    endpoints.set(name.toUpperCase(), { host: ipv6 ?? host, port: Number(port) });
  }
  return endpoints;
}

function takeProtocols(file: ConfigFile): Map<string, SecurityProtocol> {
  const key = 'listener.security.protocol.map';
  const pairs = (file.takeList(key) ?? []).map((text) => {
    const [name = '', typed = ''] = text.split(':').map((part) => part.trim().toUpperCase());
    const protocol = protocolCalled(typed);
    if (protocol) return [name, protocol] as const;
    throw file.error(
      key,
      `expected NAME: and one of ${SECURITY_PROTOCOLS.join(', ')}, but got "${text}".${hintFor(text)}`,
    );
  });
  return new Map(pairs);
}

function protocolCalled(name: string): SecurityProtocol | undefined {
  return SECURITY_PROTOCOLS.find((protocol) => protocol === name);
}
