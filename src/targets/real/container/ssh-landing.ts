import { type AddressInfo, connect, createServer } from 'node:net';
import { LOOPBACK } from '../../../base/address.js';
import { listen } from '../ports.js';

export interface SshLanding {
  readonly port: number;
  /** From now on it leads nowhere. */
  retire(): void;
}

/**
 * Where the SSH tunnel of testcontainers may lead, in place of `port`. That tunnel cannot be closed, and its sockets
 * have no handler for errors, so one that is refused or reset ends the process. This listens for as long as the process
 * lives, without keeping it alive, and reads each connection to its end.
 */
export async function openSshLanding(port: number): Promise<SshLanding> {
  let isRetired = false;
  const server = createServer({ noDelay: true }, (tunnel) => {
    tunnel.on('error', () => {}).unref();
    if (isRetired) return void tunnel.resume();
    const relay = connect({ host: LOOPBACK, port, noDelay: true });
    tunnel.pipe(relay).pipe(tunnel);
    tunnel.on('close', () => relay.destroySoon());
    relay.on('error', () => {}).on('close', () => tunnel.unpipe(relay).resume().end());
  });
  await listen(server.unref(), 0);
  return {
    port: (server.address() as AddressInfo).port,
    retire() {
      isRetired = true;
    },
  };
}
