import { AsyncResource } from 'node:async_hooks';
import type { EventEmitter } from 'node:events';
import type { Server, Socket } from 'node:net';
import { captureOrigin } from '../processes/misuse.js';
import type { OutsideIo } from '../processes/process-host.js';
import { realNow } from '../time/real-time.js';

/** What real sockets need from their process. */
export interface SocketHost {
  readonly isAlive: boolean;
  deliver(task: () => void): void;
  setKeepsAlive(resource: object, keepsAlive: boolean): void;
  /** Whether the running code may write to a socket of this process that was opened at `origin`. */
  mayWrite(origin: Error): boolean;
  noteTraffic(): void;
}

interface Tracked {
  isRefed: boolean;
  /** The real time of the first write, or the dial, that nothing has answered. */
  unansweredSince: number | undefined;
  close(): void;
}

const writeGuards = new WeakMap<Socket, () => boolean>();

/** To be called before any socket is written to. False if the write must not happen. */
export function admitWrite(socket: Socket): boolean {
  return writeGuards.get(socket)?.() ?? true;
}

/** The sockets and servers by which one process talks to anything but Kafka: a database, an HTTP service, its users. */
export class RealSockets {
  private readonly open = new Map<EventEmitter, Tracked>();
  private lastTrafficAt = Number.NEGATIVE_INFINITY;
  private isServing = false;

  constructor(
    private readonly host: SocketHost,
    private readonly waits: OutsideIo,
  ) {}

  addClient(socket: Socket): void {
    if (this.open.has(socket)) return;
    const tracked = this.addSocket(socket, true);
    tracked.unansweredSince = realNow();
  }

  addServer(server: Server): void {
    if (this.open.has(server)) return;
    this.isServing = true;
    this.add(
      server,
      () => server.close(),
      (event, [socket]) => event === 'connection' && this.addSocket(socket as Socket, false),
    );
  }

  /** A request to one of its servers may be on its way. */
  expectVisitor(): void {
    if (this.isServing) this.lastTrafficAt = realNow();
  }

  /** How long to hold time for an answer, in real milliseconds. */
  holdMs(): number | undefined {
    if (this.open.size === 0) return undefined;
    for (const { unansweredSince } of this.open.values()) {
      const remainingMs = unansweredSince === undefined ? 0 : unansweredSince + this.waits.answerWaitMs - realNow();
      if (remainingMs > 0) return remainingMs;
    }
    return undefined;
  }

  /** An answer may come in parts, so time does not skip right after one. */
  paceMs(): number {
    return this.open.size === 0 ? 0 : Math.max(0, this.lastTrafficAt + this.waits.trafficWaitMs - realNow());
  }

  get count(): number {
    return this.open.size;
  }

  closeAll(): void {
    for (const { close } of this.open.values()) close();
    this.open.clear();
  }

  private addSocket(socket: Socket, expectsAnswers: boolean): Tracked {
    const origin = captureOrigin();
    const tracked = this.add(
      socket,
      () => socket.destroy(),
      (event) => {
        if (event !== 'data' && event !== 'readable' && event !== 'connect' && event !== 'end') return;
        // What was written before the connection stood is still unanswered.
        if (event !== 'connect' || socket.bytesWritten === 0) tracked.unansweredSince = undefined;
        this.noteTraffic();
      },
    );
    writeGuards.set(socket, () => {
      if (!this.host.mayWrite(origin)) return false;
      if (expectsAnswers) tracked.unansweredSince ??= realNow();
      this.noteTraffic();
      return true;
    });
    return tracked;
  }

  /** Puts an emitter's events under the process's control: kept back while it is paused, and lost once it is dead. */
  private add(
    resource: Socket | Server,
    close: () => void,
    observe: (event: unknown, args: unknown[]) => void,
  ): Tracked {
    const { host } = this;
    const tracked: Tracked = { isRefed: true, unansweredSince: undefined, close };
    const context = new AsyncResource('KafkaDoubleSocket', { requireManualDestroy: true });
    const { emit, ref, unref } = resource as Socket;
    const setRefed = (isRefed: boolean, original: () => unknown) => () => {
      tracked.isRefed = isRefed;
      host.setKeepsAlive(resource, isRefed && this.open.has(resource));
      return original.call(resource);
    };
    Object.assign(resource, {
      ref: setRefed(true, ref),
      unref: setRefed(false, unref),
      emit: (event: unknown, ...args: unknown[]): boolean => {
        // An idle socket in a keep-alive pool belongs to all processes, and the pool must hear that it closed.
        if (!host.isAlive) return !tracked.isRefed && Reflect.apply(emit, resource, [event, ...args]);
        let wasHeard = true;
        context.runInAsyncScope(() => {
          observe(event, args);
          host.deliver(() => {
            if (event === 'close' && this.open.delete(resource)) host.setKeepsAlive(resource, false);
            wasHeard = Reflect.apply(emit, resource, [event, ...args]);
          });
        });
        return wasHeard;
      },
    });
    this.open.set(resource, tracked);
    host.setKeepsAlive(resource, true);
    return tracked;
  }

  private noteTraffic(): void {
    this.lastTrafficAt = realNow();
    this.host.noteTraffic();
  }
}
