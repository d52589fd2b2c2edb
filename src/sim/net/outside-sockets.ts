import type { ClientHttp2Stream } from 'node:http2';
import type { Server, Socket } from 'node:net';
import { type Address, formatAddress } from '../../base/address.js';
import { Awaited } from '../processes/awaited.js';
import { ownEvents, privateField } from '../processes/process-scope.js';
import { AppServer } from './app-server.js';
import { type SocketUser, TrackedSocket, trackedOf } from './tracked-socket.js';

/** `http2.constants.NGHTTP2_SESSION_CLIENT`. */
const CLIENT_SESSION = 1;

/** The real sockets and servers by which one process talks to anything but Kafka: a database, a web service, its users. */
export class OutsideSockets {
  readonly owned = new Set<TrackedSocket>();
  /** Over HTTP/2. */
  private openCalls = 0;
  private readonly streams = new WeakSet<ClientHttp2Stream>();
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
  dial(socket: Socket, address: Address | undefined, server: AppServer | undefined): void {
    const isLocal = server !== undefined && this.isOfSameCluster(server.process);
    const tracked = trackedOf(socket) ?? new TrackedSocket(socket, { owner: this.process, isLocal });
    tracked.dialled(this.process, address ? formatAddress(address) : 'a Unix socket');
    if (isLocal) server.connectedBy(socket);
  }

  /** For a connection that the process writes to, but has not dialled: one of the test's, or TLS over one of its own. */
  adopt(socket: Socket, isLocal: boolean): TrackedSocket {
    const under = trackedOf((socket as { _parent?: Socket })._parent);
    const owner = under && this.owned.has(under) ? this.process : undefined;
    under?.multiplexed();
    return new TrackedSocket(socket, { owner, isLocal: isLocal || under?.role.isLocal === true });
  }

  serve(server: Server): void {
    const appServer = this.allServers.get(server) ?? this.addServer(server);
    appServer.opening();
  }

  addHttp2Stream(stream: ClientHttp2Stream): void {
    if (this.streams.has(stream)) return;
    this.streams.add(stream);
    const { process } = this;
    const { session } = stream;
    const socket = session && (privateField(session, 'socket') as { _parent?: Socket } | undefined);
    const tracked = trackedOf(socket) ?? trackedOf(socket?._parent);
    tracked?.multiplexed();
    // A package may keep its sessions in a module, and so hand out that of an earlier start.
    if (session?.type === CLIENT_SESSION) tracked?.admit(process, Buffer.alloc(0));
    if (session?.type !== CLIENT_SESSION || tracked?.role.isLocal) {
      // The session writes from a queue of its own, a turn or two after the app.
      const isSending = () =>
        !stream.closed &&
        (stream.writableLength > 0 ||
          (stream.writableEnded && !stream.state.localClose) ||
          Boolean(session?.state.outboundQueueSize));
      const release = process.hold('an HTTP/2 frame to be sent', 'uncertain', isSending);
      ownEvents(stream, process, (event) => {
        process.noteOutsideTraffic();
        if (event === 'close') release();
      });
      return;
    }
    const { ':method': method, ':path': path } = stream.sentHeaders ?? {};
    const name = `the answer to ${method} ${String(path).replace(/\?.*/, '')}`;
    const awaited = new Awaited(process);
    const isRead = () => stream.readableLength < (stream.closed ? 1 : stream.readableHighWaterMark);
    const isAwaited = () => isRead() && !awaited.isResident;
    // A stream that stays open in either direction may be a subscription, which is meant never to end.
    let isAnswered = false;
    const hold = () =>
      process.hold(name, isAnswered ? 'background' : stream.writableEnded ? 'work' : 'uncertain', isAwaited);
    let release = hold();
    this.openCalls++;
    ownEvents(stream, process, (event) => {
      process.noteOutsideTraffic();
      awaited.heard();
      isAnswered ||= event === 'response';
      if (event !== 'response' && event !== 'finish' && event !== 'close') return;
      release();
      if (event === 'close') this.openCalls--;
      else release = hold();
    });
  }

  closeAll(): void {
    for (const server of this.allServers.values()) server.close();
    for (const socket of [...this.owned]) socket.destroy();
    this.allServers.clear();
    this.owned.clear();
  }

  private addServer(server: Server): AppServer {
    const appServer = new AppServer(server, this.process, {
      isTaken: (port) => this.servers.some((other) => other.port === port),
      accepted: (stream) => this.addHttp2Stream(stream as ClientHttp2Stream),
    });
    this.allServers.set(server, appServer);
    return appServer;
  }
}
