import { type Address, formatAddress, parseAddress } from '../base/address.js';
import { InvalidOptionError } from '../base/errors.js';
import { dialledHost } from '../intercept/net/layout.js';
import { startControlServer } from './control/control-server.js';
import { routesOf } from './control/routes.js';
import type { ClusterSource, ServedCluster } from './control/served-cluster.js';
import type { FlagName } from './flags.js';
import type { NetworkOptions } from './network-options.js';
import { portError } from './start-errors.js';

export async function openControlPort(source: ClusterSource, { host, advertise = host }: NetworkOptions, port: number) {
  const ownNames = [host, parseAddress(advertise)?.host ?? advertise];
  const server = await startControlServer({ host, port, ownNames, routes: routesOf(source) }).catch(({ code }) => {
    throw cannotListen('control-port', { host, port }, code);
  });
  return { url: `http://${formatAddress({ host: dialledHost(host), port: server.port })}`, close: server.close };
}

/** It closes with the cluster. */
export function openRegistryPort({ kafka }: ServedCluster, { host }: NetworkOptions, port: number) {
  return kafka.schemaRegistry({ host, port }).catch((error) => {
    const code = error instanceof InvalidOptionError && /listen (E[A-Z]+)/.exec(error.problem)?.[1];
    throw code ? cannotListen('registry-port', { host, port }, code) : error;
  });
}

function cannotListen(flag: FlagName, address: Address, code: string): Error {
  return portError(
    flag,
    `${formatAddress(address)} ${code === 'EADDRINUSE' ? 'is in use' : `cannot be opened (${code})`}`,
  );
}
