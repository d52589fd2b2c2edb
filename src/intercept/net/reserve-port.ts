import { connect } from 'node:net';
import type { Address } from '../../base/address.js';
import { outsideProcesses } from '../../sim/node/current-process.js';
import { dialledHost } from './layout.js';

/**
 * Keeps Linux, which picks free ports at random, from giving out one whose listener has just closed. A socket that is
 * connected to itself occupies the port, takes no connection, and lets a listener bind beside it. Other systems would
 * not allow that, and pick ports in turn.
 */
export function reservePort({ host, port }: Address): { release(): void } {
  if (process.platform !== 'linux') return { release() {} };
  const address = host === '::' ? '::1' : dialledHost(host);
  const socket = outsideProcesses(() =>
    connect({
      host: 'itself',
      port,
      localAddress: address,
      localPort: port,
      // With an address for a host, Node would bind only in the next tick, and leave the port free until then.
      lookup: (_name, _options, found) => found(null, address, address.includes(':') ? 6 : 4),
    }),
  );
  // If it fails, the port is as free as on any other system.
  socket.on('error', () => {}).unref();
  return { release: () => void socket.destroy() };
}
