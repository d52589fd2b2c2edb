import { realTimers } from '../sim/time/real-time.js';

/** A server that no cluster has used for so long is stopped, since a runner may keep this process for other files. */
const IDLE_MS = 60_000;

export interface Pooled {
  /** False once it has died. */
  readonly isUsable: boolean;
  /** Lets go of what the last cluster has left, and of what keeps this process alive. */
  rest(): Promise<void>;
  stop(): Promise<void>;
}

/** Servers of one kind. Each is used by one cluster at a time, since it has one clock. */
export class Pool<Server extends Pooled> {
  private readonly idle = new Map<Server, NodeJS.Timeout>();

  constructor(private readonly start: () => Promise<Server>) {}

  async take(): Promise<Server> {
    // The latest, so that the others run out.
    for (const server of [...this.idle.keys()].reverse()) {
      this.remove(server);
      if (server.isUsable) return server;
      void server.stop().catch(() => {});
    }
    return this.start();
  }

  async give(server: Server): Promise<void> {
    await server.rest();
    const stop = () => {
      this.remove(server);
      void server.stop().catch(() => {});
    };
    this.idle.set(server, realTimers.setTimeout(stop, IDLE_MS).unref());
  }

  private remove(server: Server): void {
    realTimers.clearTimeout(this.idle.get(server));
    this.idle.delete(server);
  }
}
