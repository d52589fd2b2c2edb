import type { ServerResponse } from 'node:http';
import type { AddressInfo, Server, Socket } from 'node:net';
import { type Address, LOOPBACK } from '../../base/address.js';
import { oncePerThread } from '../node/host-realm.js';
import { ownEvents, watchRefs } from '../processes/process-scope.js';
import { type SocketUser, TrackedSocket, trackedOf } from './tracked-socket.js';

const THIS_MACHINE = /^(localhost|127\.0\.0\.1|0\.0\.0\.0|\[?::1?\]?)$/;
/** Announced in `Keep-Alive`. Clients take a second off it, and so close the connection after the answer. */
const TOO_SHORT_TO_POOL_MS = 1000;

const listening = oncePerThread('app-servers', () => new Set<AppServer>());

/** Where a dial leads: to the caller's own server, else to the one that has the port, else to one that asked for it. */
export function serverAt({ host, port }: Address, caller?: object): AppServer | undefined {
  if (listening.size === 0 || !THIS_MACHINE.test(host)) return undefined;
  const servers = [...listening].filter((server) => server.port === port || server.boundAt?.port === port);
  return (
    servers.find((server) => server.process === caller) ??
    servers.find((server) => server.boundAt?.port === port) ??
    servers[0]
  );
}

/** The rest of the process's sockets. */
interface Siblings {
  isTaken(port: number): boolean;
  /** Node makes a server's HTTP/2 streams outside any async context, so only this event tells whose they are. */
  accepted(stream: unknown): void;
}

/** A server of a simulated process. Each process has its ports to itself, as in a container. */
export class AppServer {
  /** As the app knows it. Absent until it listens, and for a Unix socket. */
  port: number | undefined;
  /** Another port than the app's, where that was taken. */
  boundAt: Address | undefined;
  requestsInProgress = 0;
  hasServed = false;
  private isRefed = true;
  private isOpen = false;
  /** Its clients in this Node process, each with the socket that was accepted for it, once there is one. */
  private readonly clients = new Map<Socket, Socket | undefined>();

  constructor(
    readonly server: Server,
    readonly process: SocketUser,
    private readonly siblings: Siblings,
  ) {
    const address = server.address.bind(server);
    server.address = () => {
      const bound = address();
      return bound && typeof bound === 'object' ? { ...bound, port: this.port ?? bound.port } : bound;
    };
    ownEvents(server, process, (event, args) => this.observe(event, args, address));
    const { emit } = server;
    server.emit = (event: string, ...args: unknown[]) =>
      (event === 'error' && this.movesToFreePort(args[0])) || Reflect.apply(emit, server, [event, ...args]);
    watchRefs(server, (isRefed) => {
      this.isRefed = isRefed;
      process.setKeepsAlive(this, isRefed && this.isOpen);
    });
  }

  get speaksHttp(): boolean {
    return this.server.listenerCount('request') > 0;
  }

  /** To be called for each `listen`. */
  opening(): void {
    this.isOpen = true;
    this.process.setKeepsAlive(this, this.isRefed);
  }

  /**
   * Holds the clock whenever bytes are on their way between a client in this Node process and the server. While the
   * server works on them it needs the clock, so the client's call holds nothing.
   */
  connectedBy(client: Socket): void {
    this.clients.set(client, undefined);
    const isInTransit = () => {
      const accepted = this.clients.get(client);
      if (!accepted) return true;
      return isUnread(client, accepted) || isUnread(accepted, client) || (accepted.destroyed && isReading(client));
    };
    const release = this.process.holdForClient('bytes on loopback', () => !client.destroyed && isInTransit());
    client.once('close', () => {
      this.clients.delete(client);
      release();
    });
  }

  close(): void {
    this.closed();
    this.server.close();
  }

  private observe(event: unknown, [subject, response]: unknown[], address: () => AddressInfo | string | null): void {
    if (event === 'listening') this.listening(address());
    else if (event === 'close' || (event === 'error' && !this.server.listening)) this.closed();
    else if (event === 'connection') this.accept(subject as Socket);
    else if (event === 'secureConnection' || event === 'session') ownEvents(subject as Socket, this.process);
    else if (event === 'stream') this.siblings.accepted(subject);
    else if (event === 'request' && response) {
      this.requestsInProgress++;
      this.hasServed = true;
      // Processes share pools, which would hand the connection to one that means another instance at this address.
      // `Connection: close` would do, but `fetch` then takes a body that is cut short for whole.
      Object.assign(response, { _keepAliveTimeout: TOO_SHORT_TO_POOL_MS });
      this.process.noteOutsideTraffic();
      (response as ServerResponse).once('close', () => this.requestsInProgress--);
    }
  }

  private listening(bound: AddressInfo | string | null): void {
    if (!bound || typeof bound === 'string' || !this.process.isAlive) return;
    this.port ??= bound.port;
    this.boundAt = { host: /^(::|0\.0\.0\.0)$/.test(bound.address) ? LOOPBACK : bound.address, port: bound.port };
    listening.add(this);
  }

  private closed(): void {
    this.isOpen = false;
    this.port = undefined;
    this.boundAt = undefined;
    listening.delete(this);
    this.process.setKeepsAlive(this, false);
  }

  private accept(socket: Socket): void {
    const [client] =
      [...this.clients].find(([{ localPort }, accepted]) => !accepted && localPort === socket.remotePort) ?? [];
    if (client) this.clients.set(client, socket);
    new TrackedSocket(socket, { owner: this.process, isLocal: client !== undefined });
  }

  private movesToFreePort(error: unknown): boolean {
    const { code, port } = error as { code?: string; port?: number };
    if (code !== 'EADDRINUSE' || !port || port < 0 || this.siblings.isTaken(port)) return false;
    this.port = port;
    this.server.listen({ port: 0, host: LOOPBACK, exclusive: true });
    return true;
  }
}

interface Handle {
  /** Under TLS, the handle of the connection itself. */
  readonly _parent?: Handle;
  readonly bytesRead: number;
  readonly bytesWritten: number;
}

/** Counted below TLS and HTTP/2, which read and write without the socket's knowing. */
function countsOf(socket: Socket): Handle {
  const { _handle: handle } = socket as unknown as { _handle: Handle | null };
  return handle?._parent ?? handle ?? socket;
}

function isReading(socket: Socket): boolean {
  const { _paused: isHeldByServer } = socket as { _paused?: boolean };
  if (trackedOf(socket)?.hasServerEnded) return false;
  return !socket.destroyed && !isHeldByServer && socket.readableLength < socket.readableHighWaterMark;
}

function isUnread(from: Socket, to: Socket): boolean {
  return countsOf(from).bytesWritten > countsOf(to).bytesRead && isReading(to);
}
