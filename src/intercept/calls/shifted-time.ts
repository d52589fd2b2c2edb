import type { Server } from './server.js';

/**
 * The time that a server with a clock of its own should tell a cluster's processes. It moves at least as far as the
 * cluster's does, and is never behind the server's, so what the server stamped by itself is never in the future.
 */
export class ShiftedTime {
  /** How far it is ahead of the cluster's. */
  private offsetMs: number;
  private lastLeadMs = 0;

  constructor(private readonly server: Server) {
    this.offsetMs = server.host.realNow() - server.host.now();
  }

  /** Whether the server's clock would fall behind the cluster's. */
  get isNeeded(): boolean {
    return this.server.host.skipsTime && !this.server.provided?.followsClock;
  }

  /** How far it is ahead of real time. */
  leadMs(): number {
    const { host, keepsRealTime } = this.server;
    if (keepsRealTime) return this.lastLeadMs;
    const behindMs = host.realNow() - host.now();
    this.offsetMs = Math.max(this.offsetMs, behindMs);
    this.lastLeadMs = Math.round(this.offsetMs - behindMs);
    return this.lastLeadMs;
  }
}
