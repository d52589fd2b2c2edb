import { lookup } from 'node:dns/promises';
import { networkInterfaces } from 'node:os';
import { isLoopback, LOOPBACK } from '../../base/address.js';
import type { Deployment } from './deployment.js';
import type { DeployedListener } from './listeners.js';

export const isWildcard = (host: string) => host === '0.0.0.0' || host === '::';

/** The one host that all the listeners are bound to. To Kafka no host means every interface. Here that takes saying so. */
export async function boundHost(deployment: Deployment, listeners: readonly DeployedListener[]): Promise<string> {
  const hosts = listeners.map(({ host }) => host);
  // A listener that asks for loopback is not opened wider for another's sake.
  const named = hosts.find(isLoopback) ?? hosts.find(isWildcard) ?? hosts[0] ?? '';
  const host = named !== '' && named !== 'localhost' && (await isThisMachine(named)) ? named : LOOPBACK;
  for (const listener of listeners) {
    if (listener.host === host || (listener.host === 'localhost' && host === LOOPBACK)) continue;
    if (isWildcard(host) && listener.host === '') continue;
    const why = `listens on ${host}, not on ${listener.host || 'every interface'} (see --host)`;
    deployment.ignore(listener.key, why, listener.name);
  }
  return host;
}

/** A real broker's file names that broker's machine. */
async function isThisMachine(host: string): Promise<boolean> {
  if (isWildcard(host) || isLoopback(host)) return true;
  const found = await lookup(host).catch(() => undefined);
  const own = Object.values(networkInterfaces()).flat();
  return found !== undefined && (isLoopback(found.address) || own.some((one) => one?.address === found.address));
}
