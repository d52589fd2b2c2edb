import { randomInt } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type Server } from 'node:net';
import { LOOPBACK } from '../../base/address.js';
import { KafkaDoubleError } from '../../base/errors.js';

// Below the range from which systems pick ports themselves, so no outgoing connection takes that of a broker that is down.
const FIRST_PORT = 10_000;
const PAIR_COUNT = 9_000;
const MAX_TRIES = 200;

/** Another program bound a port between its reservation and the node's start. */
export class PortTakenError extends KafkaDoubleError {}

export interface ReservedPort {
  readonly port: number;
  release(): Promise<void>;
}

/**
 * Finds a free port for a node to bind. Ports go in pairs: listening on the odd one tells every kafka-double on this
 * machine that the even one is spoken for, even while its node is down.
 */
export async function reservePort(): Promise<ReservedPort> {
  let lastError: unknown;
  for (let tries = 0; tries < MAX_TRIES; tries++) {
    const port = FIRST_PORT + 2 * randomInt(PAIR_COUNT);
    const claim = createServer((socket) => socket.destroy());
    try {
      await listen(claim, port + 1);
      await close(
        await listen(
          createServer((socket) => socket.destroy()),
          port,
        ),
      );
      return { port, release: () => close(claim) };
    } catch (error) {
      lastError = error;
      await close(claim);
    }
  }
  throw new KafkaDoubleError(`Found no free port on ${LOOPBACK} for real Kafka: ${lastError}`, { cause: lastError });
}

export async function listen(server: Server, port: number): Promise<Server> {
  // Exclusive, or workers of node:cluster would share the port.
  await once(server.listen({ host: LOOPBACK, port, exclusive: true }), 'listening');
  return server;
}

export function close(server: Server): Promise<void> {
  return new Promise((resolve) => server.close(() => resolve()));
}
