import type { Timer } from '../../base/clock.js';
import type { Caller, Splice } from '../../sim/net/call-tap.js';
import { onNextTurn } from '../../sim/time/real-time.js';
import type { Protocol } from './protocol.js';

/** What the cluster knows of a server that it has started itself. */
export interface ProvidedServer {
  /** Whether its clock is the cluster's. */
  readonly followsClock: boolean;
}

/** What adapters need of the cluster, to keep a server in step with it. */
export interface ServerHost {
  readonly skipsTime: boolean;
  now(): number;
  realNow(): number;
  /** A timer on the cluster's clock, which then stands still for the task. */
  after(delayMs: number, task: () => Promise<unknown>): Timer;
  /** Runs a task in turn with the calls of processes. */
  soon(task: () => Promise<unknown>): void;
  /** From now on the cluster's clock keeps to real time. `remedy` names a server whose clock follows. */
  keepRealTime(cause: string, remedy: string): void;
}

/** A connection, as the others to its server see it. */
export interface Peer {
  readonly protocol: Protocol;
  readonly splice: Pick<Splice, 'isBorrowed'>;
  cut(): void;
}

/** One server, as one cluster's processes use it. */
export class Server {
  /** In the order in which they were first used. */
  readonly peers = new Set<Peer>();
  /** Set once its own clock has turned out to matter. */
  keepsRealTime = false;
  /** Set while processes cannot connect to it, and told of each that tries. */
  onRefused: ((caller: Caller) => void) | undefined;
  private readonly states = new Map<object, { close?(): void }>();

  constructor(
    readonly host: ServerHost,
    readonly provided: ProvidedServer | undefined,
  ) {}

  /** The protocols of its connections that are of this kind. */
  sessions<P>(kind: abstract new (...args: never[]) => P): P[] {
    return [...this.peers].flatMap(({ protocol }) => (protocol instanceof kind ? [protocol] : []));
  }

  /** What an adapter keeps for the server as a whole. */
  state<T extends object>(kind: new (server: Server) => T): T {
    if (!this.states.has(kind)) this.states.set(kind, new kind(this));
    return this.states.get(kind) as T;
  }

  /** Resolves once all that the last change means for each connection has arrived. */
  async settle(): Promise<void> {
    for (let hasChanged = true; hasChanged; ) {
      hasChanged = false;
      for (const { protocol } of [...this.peers]) {
        const settling = protocol.settle?.();
        if (!settling || !(await settling)) continue;
        hasChanged = true;
        // The answer that has come is still on its way through promises.
        await new Promise<void>(onNextTurn);
      }
    }
  }

  /** For a change that something outside the cluster may have made. */
  settleSoon(): void {
    if ([...this.peers].some(({ protocol }) => protocol.mayPush && protocol.settle))
      this.host.soon(() => this.settle());
  }

  /** Cuts and refuses the connections of processes, until the result is called. */
  refuse(onRefused: (caller: Caller) => void): () => void {
    this.onRefused = onRefused;
    for (const peer of [...this.peers]) if (!peer.splice.isBorrowed) peer.cut();
    return () => {
      this.onRefused = undefined;
    };
  }

  keepRealTime(cause: string, remedy: string): void {
    if (!this.keepsRealTime) this.host.keepRealTime(cause, remedy);
    this.keepsRealTime = true;
  }

  close(): void {
    for (const state of this.states.values()) state.close?.();
  }
}
