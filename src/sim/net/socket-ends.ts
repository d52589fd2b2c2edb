import { Socket } from 'node:net';
import { outsideProcesses } from '../node/current-process.js';
import { privateKey } from '../processes/process-scope.js';
import { WINDOW_BYTES } from './memory-flow.js';

const READ_BYTES = 64 * 1024;

export interface EndsListener {
  sent(bytes: Buffer): void;
  clientEnded(): void;
  /** True if the server's end is still needed. */
  clientGone(): boolean;
  received(bytes: Buffer): boolean;
  serverEnded(error?: Error): void;
}

type Done = (error?: Error | null) => void;

/**
 * Parts a client's socket from its connection, above TLS: what it writes and what arrives for it both go to a listener.
 * Node still dials, resolves names and encrypts, exactly as the client asked.
 */
export class SocketEnds {
  hasServerEnded = false;
  private readonly original: Pick<Socket, '_read' | '_write' | '_writev' | '_final' | '_destroy' | 'push' | 'destroy'>;
  /** Whatever has the handle: the client's socket and, once that is destroyed, one of the harness's. */
  private carrier: Socket;
  /** TLS takes one write at a time. `null` is the end. */
  private readonly unwritten: (Buffer | null)[] = [];
  private isWriting = false;
  private acceptedBytes = 0;
  private blockedWrite: Done | undefined;
  private readonly onRead: ((bytes: Buffer) => void) | undefined;

  constructor(
    private readonly socket: Socket,
    private readonly listener: EndsListener,
  ) {
    const { _read, _write, _writev, _final, _destroy, push, destroy } = socket;
    this.original = { _read, _write, _writev, _final, _destroy, push, destroy } as SocketEnds['original'];
    this.carrier = socket;
    this.onRead = this.takeOverOnRead();
    socket._write = (chunk, encoding, done) => this.accept([{ chunk, encoding }], done);
    socket._writev = (chunks, done) => this.accept(chunks, done);
    socket._final = (done) => {
      listener.clientEnded();
      done();
    };
    socket.push = (chunk) => (chunk === null ? this.serverEnded() : listener.received(chunk));
    socket.destroy = (error?: NodeJS.ErrnoException) => {
      // A reset must not overtake the answer that came before it.
      if (error?.syscall !== 'read' || this.hasServerEnded) return destroy.call(socket, error);
      this.serverEnded(error);
      return socket;
    };
    socket._destroy = (error, done) => {
      if (listener.clientGone()) this.takeOverHandle();
      this.restore();
      socket._destroy(error, done);
    };
  }

  get hasOnRead(): boolean {
    return this.onRead !== undefined;
  }

  toServer(bytes: Buffer | null): void {
    this.unwritten.push(bytes);
    this.writeNext();
  }

  toClient(bytes: Buffer): void {
    if (this.socket.destroyed) return;
    if (this.onRead) this.onRead(bytes);
    else this.original.push.call(this.socket, bytes);
  }

  endToClient(error?: Error): void {
    const { socket } = this;
    if (socket.destroyed) return;
    if (error) this.original.destroy.call(socket, error);
    else {
      this.original.push.call(socket, null);
      socket.read(0);
    }
  }

  /** The client's socket stays open until it is told. */
  closeServer(): void {
    if (this.carrier === this.socket) this.takeOverHandle();
    if (this.carrier !== this.socket) this.carrier.destroy();
    this.hasServerEnded = true;
  }

  /** Leaves the socket to Node again. */
  restore(): void {
    Object.assign(this.socket, this.original);
  }

  private accept(chunks: readonly { chunk: Buffer | string; encoding: BufferEncoding }[], done: Done): void {
    // A copy, since the client may reuse its buffer as soon as the write has returned.
    const bytes = Buffer.concat(
      chunks.map(({ chunk, encoding }) => (typeof chunk === 'string' ? Buffer.from(chunk, encoding) : chunk)),
    );
    if (bytes.length > 0) this.listener.sent(bytes);
    this.acceptedBytes += bytes.length;
    if (this.acceptedBytes < WINDOW_BYTES) return void done();
    this.acceptedBytes = 0;
    this.blockedWrite = done;
    // The client's own immediate, which holds the clock.
    setImmediate(() => this.writeNext());
  }

  private writeNext(): void {
    const { carrier, unwritten, blockedWrite } = this;
    if (this.isWriting) return;
    if (carrier.destroyed || this.hasServerEnded) unwritten.length = 0;
    if (unwritten.length === 0) {
      this.blockedWrite = undefined;
      blockedWrite?.();
      return;
    }
    const next = unwritten.shift();
    const done: Done = (error) => {
      this.isWriting = false;
      if (error && next) this.serverEnded(error);
      this.writeNext();
    };
    this.isWriting = true;
    const methods = carrier === this.socket ? this.original : carrier;
    outsideProcesses(() => {
      // The answer must come in even while the client is not reading.
      carrier._read(0);
      if (next) methods._write.call(carrier, next, 'buffer' as BufferEncoding, done);
      else methods._final.call(carrier, done);
    });
  }

  private serverEnded(error?: Error): false {
    if (this.hasServerEnded) return false;
    this.hasServerEnded = true;
    this.listener.serverEnded(error);
    return false;
  }

  private takeOverHandle(): void {
    const { _handle: handle } = this.socket as unknown as { _handle: object | null };
    if (!handle || this.socket.connecting) return;
    // A TLS socket would free `ssl` as it closes, and one without a handle would wait for a connection.
    Object.assign(this.socket, { _handle: null, ssl: null, _read() {} });
    const onread = {
      buffer: Buffer.allocUnsafe(READ_BYTES),
      callback: (length: number, buffer: Uint8Array) =>
        this.listener.received(Buffer.from(buffer.subarray(0, length))) || true,
    };
    this.carrier = outsideProcesses(() => new Socket({ handle, onread, allowHalfOpen: true } as object));
    this.carrier.on('end', () => this.serverEnded()).on('error', (error) => this.serverEnded(error));
    this.carrier.resume();
  }

  /** With the option `onread`, Node hands the bytes to a callback, in a buffer that it fills again. */
  private takeOverOnRead(): ((bytes: Buffer) => void) | undefined {
    const { socket } = this;
    const [callbackKey, bufferKey] = [privateKey(socket, 'kBufferCb'), privateKey(socket, 'kBuffer')];
    const callback: unknown = callbackKey && Reflect.get(socket, callbackKey);
    if (!callbackKey || !bufferKey || typeof callback !== 'function') return undefined;
    let size = READ_BYTES;
    Reflect.set(socket, callbackKey, (length: number, buffer: Uint8Array) => {
      size = buffer.length;
      return this.listener.received(Buffer.from(buffer.subarray(0, length))) || true;
    });
    return (bytes) => {
      for (let at = 0; at < bytes.length; at += size) {
        const piece = bytes.subarray(at, at + size);
        const buffer: Uint8Array = Reflect.get(socket, bufferKey);
        buffer.set(piece);
        callback.call(socket, piece.length, buffer);
      }
    };
  }
}
