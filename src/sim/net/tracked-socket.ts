import type { AsyncResource } from 'node:async_hooks';
import { connect, type Socket } from 'node:net';
import type { Timer } from '../../base/clock.js';
import { outsideProcesses } from '../node/current-process.js';
import { captureOrigin } from '../processes/misuse.js';
import { captureContext, privateField, watchRefs } from '../processes/process-scope.js';
import type { Release } from '../time/holds.js';
import type { Caller, Splice, SpliceListener } from './call-tap.js';
import { firewall, type Login } from './firewall.js';
import { SocketEnds } from './socket-ends.js';

/** Shared by every copy of this module. */
export const TRACKED = Symbol.for('kafka-double.tracked-socket');

/** A process, as the user of a real socket. */
export interface SocketUser extends Caller {
  readonly sockets: { readonly owned: Set<TrackedSocket>; readonly borrowed: Set<TrackedSocket> };
  after(delayMs: number, fire: () => void): Timer;
  /** A hold for a client of its server, which must still hear if the process dies. */
  holdForClient(name: string, isActive?: () => boolean): Release;
  /** Whether the running code may write to a socket of this process that was opened at `origin`. */
  mayWrite(origin: Error): boolean;
}

interface Role {
  /** Absent for a socket of the test's that a process uses. */
  readonly owner: SocketUser | undefined;
  /** Set where the other end is a simulated process, which needs the clock to answer. */
  readonly isLocal?: boolean;
}

export function trackedOf(socket: unknown): TrackedSocket | undefined {
  return (socket as { [TRACKED]?: TrackedSocket } | undefined)?.[TRACKED];
}

/** A real socket that a simulated process uses. Its events are the process's, and a client's bytes go to the tap. */
export class TrackedSocket implements Splice {
  address = '';
  readonly isLocal: boolean;
  private readonly origin = captureOrigin();
  private owner: SocketUser | undefined;
  /** Who wrote last. Absent for the test. */
  private writer: SocketUser | undefined;
  /** Absent for a socket that a server accepted, and for one that TLS or HTTP/2 has taken over. */
  private spliced: { readonly ends: SocketEnds; readonly listener: SpliceListener } | undefined;
  /** Set until the client has been told that it is open: the events that wait for that. */
  private postponed: (() => void)[] | undefined;
  private target: { host: string; port: number } | { path: string } = { path: '' };
  private context: AsyncResource | undefined;
  private endClosing: Release | undefined;
  private timeout: Timer | undefined;
  private isRefed = true;
  private isClosed = false;
  private isUnderTls = false;
  /** Set where it lay idle in one of Node's own pools when its owner died. */
  private wasPooled = false;

  constructor(
    readonly socket: Socket,
    { owner, isLocal = false }: Role,
  ) {
    const { emit, _destroy: destroy } = socket;
    this.isLocal = isLocal;
    Object.defineProperty(socket, TRACKED, { value: this, configurable: true });
    socket.emit = (event: string, ...args: unknown[]) =>
      this.emit(event, () => Reflect.apply(emit, socket, [event, ...args]));
    socket._destroy = (error, done) => {
      // An app that shuts down waits for its connections to close.
      this.endClosing = this.owner?.isAlive ? this.owner.hold('a connection to close', 'work') : undefined;
      destroy.call(socket, error, done);
    };
    watchRefs(socket, (isRefed) => {
      this.isRefed = isRefed;
      this.owner?.setKeepsAlive(this, isRefed && !this.isClosed);
    });
    this.handTo(owner);
  }

  get isBorrowed(): boolean {
    return this.owner === undefined;
  }

  get isRead(): boolean {
    return this.socket.readableLength < this.socket.readableHighWaterMark;
  }

  get isListenedTo(): boolean {
    const { socket, spliced } = this;
    const hasReader = socket.listenerCount('data') + socket.listenerCount('readable') > 0;
    return this.isRefed && (hasReader || spliced?.ends.hasOnRead === true);
  }

  get login(): Login | undefined {
    return firewall.rule?.loginAt?.(this.address);
  }

  get hasServerEnded(): boolean {
    return this.spliced?.ends.hasServerEnded === true;
  }

  /** Whether something outside the simulation may wake its owner through it. */
  get mayBeWoken(): boolean {
    return !this.isLocal && this.spliced?.listener.mayWake === true;
  }

  /** It is being dialled, perhaps once more. `path` is that of a Unix socket. */
  dialled(process: SocketUser, name: string, path = ''): void {
    this.isClosed = false;
    this.target = { path };
    this.handTo(process);
    this.open(process, `a connection to ${name}`, this.splice(process.tap.listenTo(this)));
  }

  /** It was open before a process came to use it. */
  adopted(process: SocketUser): void {
    this.noteAddress();
    this.splice(process.tap.listenTo(this));
  }

  /** TLS is starting over `under`, and the same conversation goes on inside it. */
  secures(under: TrackedSocket, process: SocketUser): void {
    const listener = under.spliced?.listener ?? process.tap.listenTo(this);
    Object.assign(this, { address: under.address, target: under.target });
    under.isUnderTls = true;
    under.spliced?.ends.restore();
    under.spliced = undefined;
    this.open(process, 'a TLS handshake', this.splice(listener));
  }

  /** HTTP/2 has taken it over. Its bytes no longer pass here, and each of its streams is a call. */
  multiplexed(): void {
    this.spliced?.ends.restore();
    this.spliced?.listener.multiplexed();
    this.spliced = undefined;
  }

  /** To be called before each write. False if the write must not happen. */
  admit(writer: SocketUser | undefined): boolean {
    const mayChangeHands = this.spliced?.listener.isPooled && !this.socket.destroyed;
    // The pools of `fetch` and node:http serve the test and every process.
    if (writer !== this.owner && mayChangeHands && writer?.isAlive !== false) this.handTo(writer);
    if (this.owner && !this.owner.mayWrite(this.origin)) return false;
    this.writer = writer ?? this.owner;
    if (!this.owner && writer?.isAlive) writer.sockets.borrowed.add(this);
    this.noteTraffic();
    return true;
  }

  toServer(bytes: Buffer): void {
    this.spliced?.ends.toServer(bytes);
  }

  endToServer(): void {
    this.spliced?.ends.toServer(null);
  }

  toClient(bytes: Buffer): void {
    this.tellClient((ends) => ends.toClient(bytes));
  }

  endToClient(error?: Error): void {
    this.tellClient((ends) => ends.endToClient(error));
  }

  closeServer(): void {
    this.spliced?.ends.closeServer();
  }

  startTimeout(): void {
    const { socket, owner } = this;
    this.timeout?.cancel();
    if (socket.timeout) this.timeout = owner?.after(socket.timeout, () => socket.timeout && socket.emit('timeout'));
  }

  dialAgain(): Socket {
    const { socket: _socket, ...secure } = (privateField(this.socket, 'connect-options') ?? {}) as { socket?: Socket };
    const tls: typeof import('node:tls') | undefined = 'encrypted' in this.socket ? require('node:tls') : undefined;
    const name = (secure as { host?: string }).host;
    return outsideProcesses(
      () => tls?.connect({ ...secure, ...this.target, ...(name && { host: name }) }) ?? connect(this.target),
    );
  }

  /** Its owner has died. */
  destroy(): void {
    this.wasPooled = this.spliced?.listener.isPooled === true;
    // The TLS socket above it closes it, and may have something left to send.
    if (!this.isUnderTls) this.socket.destroy();
  }

  borrowerGone(process: SocketUser): void {
    this.spliced?.listener.borrowerGone(process);
  }

  private splice(listener: SpliceListener): SpliceListener {
    const ends = new SocketEnds(this.socket, {
      sent: (bytes) => listener.sent(bytes, this.writer),
      clientEnded: () => listener.clientEnded(),
      clientGone: () => listener.clientGone(),
      received: (bytes) => listener.received(bytes),
      serverEnded: (error) => listener.serverEnded(error),
    });
    this.spliced = { ends, listener };
    return listener;
  }

  private open(process: SocketUser, what: string, listener: SpliceListener): void {
    this.writer = process;
    this.postponed = [];
    listener.opening(process, what, this);
  }

  private noteAddress(): void {
    const { remoteAddress: host, remotePort: port } = this.socket;
    if (host && port) this.target = { host, port };
    this.address = 'path' in this.target ? this.target.path : `${this.target.host}:${this.target.port}`;
  }

  private noteTraffic(): void {
    const process = this.writer ?? this.owner;
    process?.noteOutsideTraffic(process.tap.provides(this.address));
  }

  private handTo(owner: SocketUser | undefined): void {
    this.owner?.sockets.owned.delete(this);
    this.owner?.setKeepsAlive(this, false);
    // Node would run a socket's events as the code that opened it, also once that has died.
    this.context = (this.owner ?? owner) && captureContext();
    this.owner = owner;
    owner?.sockets.owned.add(this);
    owner?.setKeepsAlive(this, this.isRefed);
  }

  private tellClient(task: (ends: SocketEnds) => void): void {
    const { spliced, owner, context } = this;
    if (!spliced) return;
    this.timeout?.cancel();
    this.noteTraffic();
    const tell = () => (context ? context.runInAsyncScope(() => task(spliced.ends)) : task(spliced.ends));
    if (owner) owner.deliver(tell);
    else tell();
  }

  private emit(event: string, emit: () => boolean): boolean {
    const { postponed, spliced } = this;
    const isOpen = 'encrypted' in this.socket ? event === 'secureConnect' : event === 'connect';
    if (postponed && spliced && (isOpen || (event === 'ready' && postponed.length > 0))) {
      postponed.push(() => this.deliver(event, emit));
      if (!isOpen) return true;
      this.noteAddress();
      spliced.listener.opened(() => {
        if (this.postponed === postponed) this.postponed = undefined;
        this.noteTraffic();
        if (!this.socket.destroyed) for (const tell of postponed) tell();
      });
      return true;
    }
    if (event === 'close' || event === 'timeout') this.timeout?.cancel();
    if (event === 'close') {
      this.isClosed = true;
      this.endClosing?.();
      this.owner?.sockets.owned.delete(this);
    }
    if (event === 'close' || (!spliced && event === 'data')) this.noteTraffic();
    return this.deliver(event, emit);
  }

  private deliver(event: string, emit: () => boolean): boolean {
    const { owner, context } = this;
    if (!context) return emit();
    // A pool must hear that its idle connection has closed, and none of the app's code listens there.
    if (!owner || this.wasPooled) return context.runInAsyncScope(emit);
    let wasHeard = true;
    owner.deliver(() => {
      if (event === 'close' && this.isClosed) owner.setKeepsAlive(this, false);
      wasHeard = context.runInAsyncScope(emit);
    });
    return wasHeard;
  }
}
