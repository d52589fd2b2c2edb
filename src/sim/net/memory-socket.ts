import type { Socket } from 'node:net';
import { type Address, LOOPBACK } from '../../base/address.js';
import type { Timer } from '../../base/clock.js';
import { Downlink, Uplink } from './memory-flow.js';
import { DetachableWire, type Wire, type WireListener } from './wire.js';

/** What an in-memory socket needs from the process that opened it. */
export interface MemoryRoute {
  readonly address: Address;
  /** Resolves once the process can cause nothing more. */
  readonly gone: Promise<unknown>;
  /** `undefined` refuses the connection, and an error fails it. */
  accept(wire: Wire): WireListener | Error | undefined;
  /** Runs a task in the cluster, after the process's current one. */
  toCluster(task: () => void): void;
  /** Runs a task in the process, a round trip later. */
  toClient(task: () => void): void;
  /** Whether the code that is running may use the socket. */
  mayWrite(): boolean;
  setKeepsAlive(keepsAlive: boolean): void;
  /** A timer of the process that does not keep it alive. */
  after(delayMs: number, fire: () => void): Timer;
}

/** Connects a real `net.Socket` to the cluster without a handle, so that its owner cannot tell the difference. */
export function connectInMemory(socket: Socket, route: MemoryRoute): void {
  let listener: WireListener | undefined;
  let idleTimer: Timer | undefined;
  let idleTimeoutMs = 0;
  let isConnected = false;
  const downlink = new Downlink(socket, () => route.toCluster(() => listener?.drained()));
  const uplink = new Uplink(toOpenSocket);

  function noteActivity(): void {
    idleTimer?.cancel();
    if (idleTimeoutMs > 0 && !socket.destroyed) idleTimer = route.after(idleTimeoutMs, () => socket.emit('timeout'));
  }

  function toOpenSocket(task: () => void): void {
    route.toClient(() => {
      if (socket.destroyed) return;
      noteActivity();
      task();
    });
  }

  function send(chunk: Buffer | string, encoding: BufferEncoding): void {
    // The owner may reuse its buffer as soon as the write has returned.
    const bytes = typeof chunk === 'string' ? Buffer.from(chunk, encoding) : Buffer.from(chunk);
    uplink.sent(bytes.length);
    route.toCluster(() => {
      listener?.received(bytes);
      uplink.arrived(bytes.length);
    });
    noteActivity();
  }

  const wire = new DetachableWire({
    write(pieces) {
      const bytes = Buffer.concat(pieces);
      toOpenSocket(() => {
        socket.push(bytes);
        downlink.arrived(bytes.length);
      });
      return downlink.sent(bytes.length);
    },
    setReading: (reading) => uplink.setReading(reading),
    close() {
      uplink.setReading(true);
      toOpenSocket(() => {
        socket.push(null);
        socket.read(0);
      });
    },
  });
  void route.gone.then(() => wire.detach());

  const destroy = socket._destroy;
  const overrides: Partial<Socket> & { _peername: object; _sockname: object } = {
    connecting: true,
    _peername: { address: LOOPBACK, family: 'IPv4', port: route.address.port },
    _sockname: { address: LOOPBACK, family: 'IPv4', port: 0 },
    _read: () => downlink.wantsMore(),
    _write(chunk, encoding, done) {
      if (!route.mayWrite()) return;
      send(chunk, encoding);
      uplink.whenClear(done);
    },
    _writev(chunks, done) {
      if (!route.mayWrite()) return;
      for (const { chunk, encoding } of chunks) send(chunk, encoding);
      uplink.whenClear(done);
    },
    _final(done) {
      route.toCluster(() => listener?.hungUp());
      done();
    },
    _destroy(error, done) {
      idleTimer?.cancel();
      route.setKeepsAlive(false);
      route.toCluster(() => listener?.hungUp());
      destroy.call(socket, error, done);
    },
    resetAndDestroy: () => socket.destroy(),
    ref() {
      route.setKeepsAlive(!socket.destroyed);
      return socket;
    },
    unref() {
      route.setKeepsAlive(false);
      return socket;
    },
    setTimeout(timeoutMs, callback) {
      idleTimeoutMs = timeoutMs;
      noteActivity();
      if (callback) socket[timeoutMs > 0 ? 'once' : 'removeListener']('timeout', callback);
      return socket;
    },
  };

  // A timeout that was set before the socket was known to be Kafka's is a real one.
  const earlyTimeoutMs = socket.timeout ?? 0;
  socket.setTimeout(0);
  Object.assign(socket, overrides);
  Object.defineProperty(socket, 'pending', { get: () => !isConnected, configurable: true });
  socket.ref().setTimeout(earlyTimeoutMs);

  route.toCluster(() => {
    const outcome = route.accept(wire);
    listener = outcome && 'received' in outcome ? outcome : undefined;
    toOpenSocket(() => {
      if (!listener) return socket.destroy((outcome as Error | undefined) ?? refusal(route.address));
      isConnected = true;
      Object.assign(socket, { connecting: false });
      socket.emit('connect');
      return socket.emit('ready');
    });
  });
}

function refusal({ host, port }: Address): Error {
  const details = { code: 'ECONNREFUSED', syscall: 'connect', address: host, port };
  return Object.assign(new Error(`connect ECONNREFUSED ${host}:${port}`), details);
}
