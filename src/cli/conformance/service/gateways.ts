import type { Socket } from 'node:net';
import { TcpListener } from '../../../intercept/net/tcp.js';
import type { Service } from './service.js';

/**
 * A plaintext port on loopback for each broker. Each connection to it goes on over TLS and past SASL, so the specs and
 * their clients run as they are, and never see a secret.
 */
export async function openGateways(service: Service) {
  const failures = new Set<string>();

  async function relay(brokerId: number, client: Socket): Promise<void> {
    try {
      const broker = (await service.connect(brokerId)).detach();
      if (client.destroyed) return void broker.destroy();
      client.pipe(broker).pipe(client);
      client.on('close', () => broker.destroySoon());
      broker.on('close', () => client.destroySoon());
      broker.unref();
    } catch (error) {
      failures.add((error as Error).message);
      client.destroy();
    }
  }

  const open = async (id: number) => [id, await TcpListener.open(0, (client) => relay(id, client))] as const;
  const listeners = await Promise.all(service.brokerIds.map(open));
  return {
    addresses: listeners.map(([id, { address }]) => [id, address] as const),
    /** Why a connection could not be made, each reason once. */
    failures: failures as ReadonlySet<string>,
    close() {
      for (const [, listener] of listeners) listener.close();
    },
  };
}
