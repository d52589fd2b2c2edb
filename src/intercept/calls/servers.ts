import type { Timer } from '../../base/clock.js';
import { oncePerThread } from '../../sim/node/host-realm.js';
import type { ClusterClock } from '../../sim/time/cluster-clock.js';
import type { Holds } from '../../sim/time/holds.js';
import { afterRealTime, realNow } from '../../sim/time/real-time.js';
import { type CallQueue, PATIENCE_MS } from './call-queue.js';
import { type ProvidedServer, Server, type ServerHost } from './server.js';

const THE_HARNESS = { name: 'kafka-double' };
const THIS_MACHINE = /^(localhost|127\.[\d.]+|\[::1\])$/;
const TICK_MS = 1000;

const warned = oncePerThread('real-time-warnings', () => new Set<string>());

export interface ServersHost {
  readonly clock: ClusterClock;
  readonly holds: Holds;
  /** By address. */
  readonly provided: ReadonlyMap<string, ProvidedServer>;
  /** Keeps waits from giving up. */
  noteProgress(): void;
}

/** The servers that one cluster's processes have called. */
export class Servers implements ServerHost {
  readonly realNow = realNow;
  private readonly servers = new Map<string, Server>();
  /** By kind: their addresses, in the order in which they were first called. */
  private readonly addresses = new Map<string, string[]>();
  private tick: Timer | undefined;
  private isClosed = false;

  constructor(
    private readonly host: ServersHost,
    private readonly queue: CallQueue,
  ) {}

  get skipsTime(): boolean {
    return this.host.clock.skips;
  }

  at(address: string): Server {
    const server = this.servers.get(address) ?? new Server(this, this.host.provided.get(address));
    this.servers.set(address, server);
    return server;
  }

  /** Ports differ from run to run, so servers of one kind are numbered. */
  nameOf(kind: string, host: string | undefined, address: string): string {
    if (host && !THIS_MACHINE.test(host)) return host;
    const addresses = this.addresses.get(kind) ?? [];
    this.addresses.set(kind, addresses);
    if (!addresses.includes(address)) addresses.push(address);
    const number = addresses.indexOf(address) + 1;
    return number === 1 ? kind : `${kind} ${number}`;
  }

  /** The test may have written to one, which a blocked call or a subscriber must hear of before time passes. */
  settle(): void {
    for (const server of this.servers.values()) server.settleSoon();
  }

  now(): number {
    return this.host.clock.now();
  }

  after(delayMs: number, task: () => Promise<unknown>): Timer {
    return this.host.clock.after(delayMs, () => this.soon(task));
  }

  soon(task: () => Promise<unknown>): void {
    if (this.isClosed) return;
    this.queue.add({
      hold: { owner: THE_HARNESS, kind: 'uncertain', name: 'a server to answer its own question' },
      patienceMs: PATIENCE_MS.database,
      run: () => task().then(() => undefined),
    });
  }

  keepRealTime(cause: string, remedy: string): void {
    this.host.holds.acquire({ owner: THE_HARNESS, kind: 'background', name: `real time to pass: ${cause}` });
    if (!warned.has(cause)) console.warn(`kafka-double: ${cause}, so time passes at real speed. ${remedy} is quick.`);
    warned.add(cause);
    const tick = () => {
      this.host.noteProgress();
      if (!this.isClosed) this.tick = afterRealTime(TICK_MS, tick);
    };
    if (!this.tick) tick();
  }

  close(): void {
    this.isClosed = true;
    this.tick?.cancel();
    for (const server of this.servers.values()) server.close();
  }
}
