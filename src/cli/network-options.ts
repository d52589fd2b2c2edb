import { isObject } from '../api/handles/arguments.js';
import type { KafkaOptions } from '../api/kafka.js';
import type { SecurityOptions } from '../api/security/security-options.js';
import { formatAddress, isLoopback, LOOPBACK } from '../base/address.js';
import type { CommandLine } from './command-line.js';
import type { ConfigFile } from './config-file/config-file.js';
import { type FileListener, takeListeners } from './config-file/listeners.js';
import { takeSecurity } from './config-file/security.js';
import { readSecurityFlags } from './security-flags.js';

const KAFKA_PORT = 9092;

export type NetworkOptions = Pick<KafkaOptions, 'port' | 'security'> & { host: string; advertise: string | undefined };

/** Where the cluster listens, and whom it lets in. */
export function readNetworkOptions(line: CommandLine, file: ConfigFile): NetworkOptions {
  const listeners = takeListeners(file);
  const [first] = listeners;
  const host = line.text('host') ?? hostOf(file, listeners);
  const givenPort = line.port('port');
  const advertise = line.text('advertise');
  const advertisedOf = (listener: FileListener) =>
    advertise === undefined ? advertised(file, listener, host, givenPort !== undefined) : undefined;
  const flagged = readSecurityFlags(line);
  // Ports in a --security file stand in for the default.
  const hasOwnPort = isObject(flagged.listeners) && Object.values(flagged.listeners)[0]?.port !== undefined;
  const port = givenPort ?? (hasOwnPort ? undefined : (first?.port ?? KAFKA_PORT));

  if (first && flagged.listeners) file.ignore('listeners', '--security has its own');
  if (!first || flagged.listeners) return { host, port, advertise, security: flagged };
  if (listeners.length === 1 && first.protocol === 'PLAINTEXT') {
    return { host, port, advertise: advertise ?? advertisedOf(first), security: flagged };
  }
  const { byName, users } = takeSecurity(file, listeners);
  const placed = listeners.map((listener) => {
    const ownPort = listener === first || givenPort === 0 ? undefined : listener.port;
    return [listener.name, { ...byName.get(listener.name), port: ownPort, advertise: advertisedOf(listener) }];
  });
  const security: SecurityOptions = { ...flagged, listeners: Object.fromEntries(placed) };
  if (Object.keys(users).length > 0) security.users = { ...users, ...flagged.users };
  return { host, port, advertise, security };
}

/** To Kafka no host means every interface. Here that takes saying so. */
function hostOf(file: ConfigFile, listeners: readonly FileListener[]): string {
  const named = listeners[0]?.host || 'localhost';
  const host = named === 'localhost' ? LOOPBACK : named;
  for (const listener of listeners) {
    if (listener.host === named) continue;
    file.ignore(listener.name, `listens on ${host}, not on ${listener.host || 'every interface'} (see --host)`);
  }
  return host;
}

function advertised(file: ConfigFile, listener: FileListener, bound: string, isMoved: boolean): string | undefined {
  const { advertised: to } = listener;
  if (!to?.host) return undefined;
  // A file from a real broker would otherwise send this cluster's clients on to that one.
  if (isLoopback(bound) && !isLoopback(to.host)) {
    file.ignore(`${listener.name}://${formatAddress(to)}`, 'not advertised while on loopback (see --advertise)');
    return undefined;
  }
  return isMoved || to.port === listener.port ? to.host : formatAddress(to);
}
