import { isObject } from '../api/handles/arguments.js';
import type { KafkaOptions } from '../api/kafka.js';
import type { SecurityOptions } from '../api/security/security-options.js';
import { formatAddress, isLoopback } from '../base/address.js';
import type { CommandLine } from './command-line.js';
import { boundHost, isWildcard } from './deployment/bound-host.js';
import type { Deployment } from './deployment/deployment.js';
import type { Environment } from './deployment/environment.js';
import { type DeployedListener, takeListeners } from './deployment/listeners.js';
import { takeSecurity } from './deployment/security.js';
import { readSecurityFlags } from './security-flags.js';

const KAFKA_PORT = 9092;

export type NetworkOptions = Pick<KafkaOptions, 'port' | 'security'> & { host: string; advertise: string | undefined };

/** Where the cluster listens, and whom it lets in. */
export async function readNetworkOptions(
  line: CommandLine,
  deployment: Deployment,
  env: Environment,
): Promise<NetworkOptions> {
  const listeners = takeListeners(deployment);
  const [first] = listeners;
  const host = line.text('host') ?? (await boundHost(deployment, listeners));
  const givenPort = line.port('port');
  const advertise = line.text('advertise');
  const advertisedOf = (listener: DeployedListener) =>
    advertise === undefined ? advertised(deployment, listener, host, givenPort !== undefined) : undefined;
  const flagged = readSecurityFlags(line);
  // Ports in a --security file stand in for the default.
  const hasOwnPort = isObject(flagged.listeners) && Object.values(flagged.listeners)[0]?.port !== undefined;
  const port = givenPort ?? (hasOwnPort ? undefined : (first?.port ?? KAFKA_PORT));

  if (first && flagged.listeners) deployment.ignore(first.key, '--security has its own');
  if (!first || flagged.listeners) return { host, port, advertise, security: flagged };
  if (listeners.length === 1 && first.protocol === 'PLAINTEXT') {
    return { host, port, advertise: advertise ?? advertisedOf(first), security: flagged };
  }
  const { byName, users } = takeSecurity(deployment, listeners, env);
  const placed = listeners.map((listener) => {
    const ownPort = listener === first || givenPort === 0 ? undefined : listener.port;
    return [listener.name, { ...byName.get(listener.name), port: ownPort, advertise: advertisedOf(listener) }];
  });
  const security: SecurityOptions = { ...flagged, listeners: Object.fromEntries(placed) };
  if (Object.keys(users).length > 0) security.users = { ...users, ...flagged.users };
  return { host, port, advertise, security };
}

function advertised(
  deployment: Deployment,
  listener: DeployedListener,
  bound: string,
  isMoved: boolean,
): string | undefined {
  // Kafka advertises a listener's own host unless it is told another.
  const { advertised: to = isWildcard(bound) && !isWildcard(listener.host) ? listener : undefined } = listener;
  if (!to?.host) return undefined;
  // A file from a real broker would otherwise send this cluster's clients on to that one.
  if (isLoopback(bound) && !isLoopback(to.host)) {
    const why = 'not advertised while on loopback (see --advertise)';
    deployment.ignore('advertised.listeners', why, `${listener.name}://${formatAddress(to)}`);
    return undefined;
  }
  return isMoved || to.port === listener.port ? to.host : formatAddress(to);
}
