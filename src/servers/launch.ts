import { randomBytes } from 'node:crypto';
import { KafkaDoubleError } from '../base/errors.js';
import { afterRealTime, realNow } from '../sim/time/real-time.js';
import { reservePort } from '../targets/real/ports.js';
import { startContainer } from './container.js';
import { findProgram, startProgram } from './program.js';
import type { Recipe, RunningServer } from './recipe.js';

const LONGEST_START_MS = 60_000;
const RETRY_MS = 10;
/** Any time that a real clock cannot show. */
const TRIAL_TIME_MS = Date.UTC(2001, 0, 1);

export interface Launched<Client> extends RunningServer {
  readonly port: number;
  readonly password: string;
  readonly client: Client;
}

/** Starts a server on loopback, from this machine's programs or else in a container, and connects to it. */
export async function launch<Client>(recipe: Recipe<Client>): Promise<Launched<Client>> {
  const program = findProgram(recipe);
  const password = randomBytes(16).toString('hex');
  const { port, release } = await reservePort();
  let server: RunningServer | undefined;
  try {
    server = await (program
      ? startProgram(recipe, program, { port, password })
      : startContainer(recipe, { port, password }));
    const client = await connectOnceReady(recipe, server, () => recipe.connect({ port, password }));
    // The system may have ignored the library, or the server may read the time in another way.
    server.clock?.set(TRIAL_TIME_MS);
    const follows = Math.abs((await recipe.timeOf(client)) - TRIAL_TIME_MS) < LONGEST_START_MS;
    server.clock?.set(0);
    return { ...server, clock: follows ? server.clock : undefined, port, password, client };
  } catch (error) {
    await server?.stop();
    throw error;
  } finally {
    await release();
  }
}

async function connectOnceReady<Client>(recipe: Recipe<Client>, server: RunningServer, connect: () => Promise<Client>) {
  for (const startedAt = realNow(); ; ) {
    try {
      return await connect();
    } catch (cause) {
      if (!server.isRunning() || realNow() - startedAt > LONGEST_START_MS)
        throw new KafkaDoubleError(`${recipe.name} did not start: ${cause}\n${server.output()}`, { cause });
    }
    await new Promise<void>((resolve) => afterRealTime(RETRY_MS, resolve));
  }
}
