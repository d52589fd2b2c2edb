import type { ClientHttp2Stream, Http2Session, Http2Stream } from 'node:http2';
import type { Server, Socket } from 'node:net';
import { type Address, formatAddress } from '../../base/address.js';
import { ownEvents, privateField } from '../processes/process-scope.js';
import { AppServer } from './app-server.js';
import { keepBody } from './http2-body.js';
import { Http2Call } from './http2-call.js';
import { type SocketUser, TrackedSocket, trackedOf } from './tracked-socket.js';

/** The real sockets and servers by which one process talks to anything but Kafka: a database, a web service, its users. */
export class OutsideSockets {
  readonly owned = new Set<TrackedSocket>();
  /** Those of the test's that it has written to. */
  readonly borrowed = new Set<TrackedSocket>();
  /** Over HTTP/2. */
  private openCalls = 0;
  private readonly allServers = new Map<Server, AppServer>();

  constructor(
    private readonly process: SocketUser,
    private readonly isOfSameCluster: (other: SocketUser) => boolean,
  ) {}

  /** Those that listen on a port. */
  get servers(): AppServer[] {
    return [...this.allServers.values()].filter(({ boundAt }) => boundAt);
  }

  get isServing(): boolean {
    return this.servers.some(({ requestsInProgress }) => requestsInProgress > 0);
  }

  get hasServed(): boolean {
    return this.servers.some(({ hasServed }) => hasServed);
  }

  get mayBeWoken(): boolean {
    if (this.openCalls > 0) return true;
    for (const socket of this.owned) if (socket.mayBeWoken) return true;
    return false;
  }

  /** `server` is the simulated process's that the address leads to, if any. */
  dial(socket: Socket, address: Address | undefined, options: { path?: string }, server: AppServer | undefined): void {
    const isLocal = server !== undefined && this.isOfSameCluster(server.process);
    const tracked = trackedOf(socket) ?? new TrackedSocket(socket, { owner: this.process, isLocal });
    tracked.dialled(this.process, address ? formatAddress(address) : 'a Unix socket', options.path);
    if (isLocal) server.connectedBy(socket);
  }

  /** For a connection of the test's that the process writes to. */
  borrow(socket: Socket, isLocal: boolean): TrackedSocket {
    const tracked = new TrackedSocket(socket, { owner: undefined, isLocal });
    tracked.adopted(this.process);
    return tracked;
  }

  /** For TLS that is starting on a connection of its own. Undefined for any other socket. */
  secure(socket: Socket): TrackedSocket | undefined {
    const under = trackedOf((socket as { _parent?: Socket })._parent);
    if (!under || !this.owned.has(under) || (socket as { isServer?: boolean }).isServer) return undefined;
    const tracked = new TrackedSocket(socket, { owner: this.process, isLocal: under.isLocal });
    tracked.secures(under, this.process);
    return tracked;
  }

  serve(server: Server): void {
    const appServer = this.allServers.get(server) ?? this.addServer(server);
    appServer.opening();
  }

  /** Its bytes go from Node's HTTP/2 straight to the handle. */
  multiplex(session: Http2Session, handle: object): void {
    const tracked = trackedUnder(session);
    tracked?.multiplexed();
    // A client of gRPC sends nothing until then.
    if (tracked && !tracked.isLocal) {
      const release = this.process.hold("an HTTP/2 server's settings", 'work', () => !session.destroyed);
      session.once('remoteSettings', release).once('close', release);
    }
    // What the server sent while the client was not yet told of the connection.
    const early = tracked?.socket.readableLength ? tracked.socket.read() : undefined;
    if (early) (handle as { receive(bytes: Buffer): void }).receive(early);
  }

  /** For a stream whose headers wait for `submit`. */
  callOverHttp2(session: Http2Session, stream: ClientHttp2Stream, submit: () => void): void {
    const { process } = this;
    const written = keepBody(stream);
    const begin = () => {
      const tracked = trackedUnder(session);
      tracked?.multiplexed();
      // A package may keep its sessions in a module, and so hand out that of an earlier start.
      if (tracked?.admit(process) === false || stream.destroyed) return;
      const isLocal = tracked?.isLocal === true;
      process.tap.request(new Http2Call(stream, written, submit, process, !isLocal), process);
      if (isLocal) this.holdWhileSending(stream);
      else this.openCalls++;
      if (!isLocal) stream.once('close', () => this.openCalls--);
    };
    if (session.connecting) session.once('connect', begin);
    else begin();
  }

  closeAll(): void {
    for (const server of this.allServers.values()) server.close();
    for (const socket of [...this.owned]) socket.destroy();
    for (const socket of this.borrowed) socket.borrowerGone(this.process);
    this.allServers.clear();
    this.owned.clear();
    this.borrowed.clear();
  }

  /** A session writes from a queue of its own, a turn or two after the app. */
  private holdWhileSending(stream: Http2Stream): void {
    const { session } = stream;
    const isSending = () =>
      !stream.closed &&
      !stream.pending &&
      (stream.writableLength > 0 ||
        (stream.writableEnded && !stream.state.localClose) ||
        Boolean(session?.state.outboundQueueSize));
    stream.once('close', this.process.hold('an HTTP/2 frame to be sent', 'uncertain', isSending));
  }

  private serveHttp2(stream: Http2Stream): void {
    ownEvents(stream, this.process, () => this.process.noteOutsideTraffic());
    this.holdWhileSending(stream);
  }

  private addServer(server: Server): AppServer {
    const appServer = new AppServer(server, this.process, {
      isTaken: (port) => this.servers.some((other) => other.port === port),
      accepted: (stream) => this.serveHttp2(stream as Http2Stream),
    });
    this.allServers.set(server, appServer);
    return appServer;
  }
}

function trackedUnder(session: Http2Session): TrackedSocket | undefined {
  const socket = privateField(session, 'socket') as { _parent?: Socket } | undefined;
  return trackedOf(socket) ?? trackedOf(socket?._parent);
}
