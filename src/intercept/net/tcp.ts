import { type AddressInfo, createServer, type Server, type Socket } from 'node:net';
import { type Address, formatAddress, LOOPBACK } from '../../base/address.js';
import { InvalidOptionError } from '../../base/errors.js';
import type { Wire, WireListener } from '../../sim/net/wire.js';
import { outsideProcesses } from '../../sim/node/current-process.js';
import { reservePort } from './reserve-port.js';

const NOT_THIS_MACHINE = ['EADDRNOTAVAIL', 'EAFNOSUPPORT', 'EINVAL', 'ENOTFOUND', 'EAI_AGAIN'];

/** A listening socket, on loopback unless it is told otherwise. */
export class TcpListener {
  private readonly sockets = new Set<Socket>();
  private pastTraffic = 0;
  private bound: Address = { host: LOOPBACK, port: 0 };
  private state: 'listening' | 'refusing' | 'reopening' | 'closed' = 'listening';
  private isWanted = true;
  private reservation: { release(): void } | undefined;

  private constructor(private readonly server: Server) {}

  /** Port 0 takes any free one. */
  static open(
    port: number,
    accept: (socket: Socket) => void,
    { host = LOOPBACK, portOption = 'port' } = {},
  ): Promise<TcpListener> {
    return new Promise((resolve, reject) => {
      const server = createServer({ noDelay: true, allowHalfOpen: true });
      const listener = new TcpListener(server);
      server.on('connection', (socket) => {
        listener.track(socket);
        accept(socket);
      });
      server.on('error', (error: NodeJS.ErrnoException) => {
        const why = error.code === 'EADDRINUSE' ? 'is in use' : `cannot be opened (${error.code})`;
        const advice = 'Choose another, or leave the option out to get free ports';
        if (NOT_THIS_MACHINE.includes(String(error.code))) {
          reject(new InvalidOptionError('host', `${host} is not an address of this machine (${error.code})`));
        } else if (port === 0) reject(error);
        else reject(new InvalidOptionError(portOption, `${formatAddress({ host, port })} ${why}. ${advice}`));
      });
      server.once('listening', () => {
        const { address, port } = server.address() as AddressInfo;
        listener.bound = { host: address, port };
        resolve(listener);
      });
      outsideProcesses(() => server.listen({ port, host, exclusive: true }));
    });
  }

  get address(): Address {
    return this.bound;
  }

  /** Grows with each connection, each byte and each close. NaN while one is closing, since the client has yet to hear. */
  get traffic(): number {
    let traffic = this.pastTraffic;
    for (const socket of this.sockets) traffic += socket.writable ? trafficOf(socket) : Number.NaN;
    return traffic;
  }

  /** Has the system refuse new connections. Those that are open stay so. */
  refuse(): void {
    this.isWanted = false;
    if (this.state !== 'listening') return;
    this.state = 'refusing';
    this.server.close();
    this.reservation ??= reservePort(this.bound);
  }

  /** Listens at the same port again, before any connection that this process dials from now on. */
  reopen(onError: (error: NodeJS.ErrnoException) => void): void {
    this.isWanted = true;
    if (this.state !== 'refusing') return;
    this.state = 'reopening';
    const done = (error?: Error) => {
      this.server.off('error', done).off('listening', done);
      if (this.state === 'closed') return void this.server.close();
      this.state = error ? 'refusing' : 'listening';
      if (!this.isWanted) this.refuse();
      else if (error) onError(error);
    };
    this.server.on('error', done).on('listening', done);
    outsideProcesses(() => this.server.listen({ ...this.bound, exclusive: true }));
  }

  close(): void {
    if (this.state === 'listening') this.server.close();
    this.state = 'closed';
    this.reservation?.release();
    for (const socket of this.sockets) socket.destroy();
  }

  /**
   * Closes, but keeps the port taken. The threads of a crashed native client go on dialling every broker that they
   * know of, and must not reach the next cluster that would get it.
   */
  retire(): void {
    for (const socket of this.sockets) socket.destroy();
    this.server.removeAllListeners('connection');
    this.server.on('connection', (socket) => socket.destroy());
    this.server.unref();
    this.reopen(() => {});
  }

  private track(socket: Socket): void {
    this.sockets.add(socket);
    // 'close' follows an error, and says all that matters.
    socket.on('error', () => {});
    socket.on('close', () => {
      this.sockets.delete(socket);
      this.pastTraffic += trafficOf(socket) + 1;
    });
  }
}

/** What the kernel has yet to take of a long answer does not count. */
function trafficOf(socket: Socket): number {
  const { writeQueueSize = 0 } = (socket as { _handle?: { writeQueueSize?: number } | null })._handle ?? {};
  return 1 + socket.bytesRead + (socket.bytesWritten ?? 0) - writeQueueSize;
}

export function tcpWire(socket: Socket): Wire {
  return {
    write(pieces) {
      if (!socket.writable) return true;
      const isSplit = pieces.length > 1;
      if (isSplit) socket.cork();
      for (const piece of pieces) socket.write(piece);
      if (isSplit) socket.uncork();
      return !socket.writableNeedDrain;
    },
    setReading: (reading) => (reading ? socket.resume() : socket.pause()),
    close: () => socket.destroySoon(),
  };
}

export function reportTo(listener: WireListener, socket: Socket, act: (task: () => void) => void): void {
  const hungUp = () => act(() => listener.hungUp());
  socket.on('data', (chunk) => act(() => listener.received(chunk)));
  socket.on('drain', () => act(() => listener.drained()));
  socket.on('end', hungUp).on('close', hungUp);
}
