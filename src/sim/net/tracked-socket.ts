import type { AsyncResource } from 'node:async_hooks';
import type { Socket } from 'node:net';
import { Awaited } from '../processes/awaited.js';
import { captureOrigin } from '../processes/misuse.js';
import { captureContext, type ProcessScope, privateKey, watchRefs } from '../processes/process-scope.js';
import type { Release } from '../time/holds.js';
import type { PendingCall } from './calls/call-tracker.js';
import { ConnectionCalls } from './calls/connection-calls.js';

const KINDS = { owed: 'work', possible: 'uncertain', streaming: 'background', lapsing: 'background' } as const;
/** Shared by every copy of this module. */
export const TRACKED = Symbol.for('kafka-double.tracked-socket');

/** A process, as the user of a real socket. */
export interface SocketUser extends ProcessScope {
  readonly sockets: { readonly owned: Set<TrackedSocket> };
  /** A hold for a client of its server, which must still hear if the process dies. */
  holdForClient(name: string, isActive?: () => boolean): Release;
  /** Whether the running code may write to a socket of this process that was opened at `origin`. */
  mayWrite(origin: Error): boolean;
}

interface Role {
  /** Absent for a socket of the test's that a process uses. */
  readonly owner: SocketUser | undefined;
  /** Set for a socket that a server accepted, which waits for nothing. */
  readonly isAccepted?: boolean;
  /** Set where the other end is a simulated process, which needs the clock to answer. */
  readonly isLocal?: boolean;
}

export function trackedOf(socket: unknown): TrackedSocket | undefined {
  return (socket as { [TRACKED]?: TrackedSocket } | undefined)?.[TRACKED];
}

/** A real socket that a simulated process uses. It holds the clock while an answer is due. */
export class TrackedSocket {
  private readonly calls = new ConnectionCalls();
  private readonly origin = captureOrigin();
  private owner: SocketUser | undefined;
  /** Who wrote last, and what shows whether it still waits. */
  private caller: { process: SocketUser; awaited: Awaited } | undefined;
  private context: AsyncResource | undefined;
  private held: { call: PendingCall; release: Release } | undefined;
  private endConnecting: Release | undefined;
  private endClosing: Release | undefined;
  private isRefed = true;
  private isMultiplexed = false;
  private hasOnRead = false;
  private isClosed = false;

  constructor(
    readonly socket: Socket,
    readonly role: Role,
  ) {
    const { emit, push, _final: final, _destroy: destroy } = socket;
    Object.defineProperty(socket, TRACKED, { value: this, configurable: true });
    socket.emit = (event: string, ...args: unknown[]) =>
      this.emit(event, () => Reflect.apply(emit, socket, [event, ...args]));
    socket.push = (chunk, encoding) => {
      this.received(chunk);
      return push.call(socket, chunk, encoding);
    };
    socket._final = (done) => {
      this.closing('uncertain');
      final.call(socket, done);
    };
    socket._destroy = (error, done) => {
      this.closing('work');
      destroy.call(socket, error, done);
    };
    this.followOnRead();
    watchRefs(socket, (isRefed) => {
      this.isRefed = isRefed;
      this.owner?.setKeepsAlive(this, isRefed && !this.isClosed);
    });
    this.handTo(role.owner);
  }

  /** Whether something outside the simulation may wake its owner through it. */
  get mayBeWoken(): boolean {
    return (
      !this.role.isLocal &&
      !this.role.isAccepted &&
      !this.isMultiplexed &&
      (this.calls.mayPush || this.calls.pending !== undefined)
    );
  }

  /** It is being dialled, perhaps once more. */
  dialled(process: SocketUser, address: string): void {
    this.isClosed = false;
    this.handTo(process);
    this.caller = { process, awaited: new Awaited(process) };
    this.endConnecting?.();
    this.endConnecting = process.hold(`a connection to ${address}`, 'work');
  }

  /** HTTP/2 has taken it over. Its bytes no longer pass here, and its streams hold the clock themselves. */
  multiplexed(): void {
    this.isMultiplexed = true;
    this.holdFor(undefined);
  }

  /** To be called before each write. False if the write must not happen. */
  admit(writer: SocketUser | undefined, bytes: Buffer): boolean {
    // The pools of `fetch` and node:http serve the test and every process.
    if (writer !== this.owner && this.calls.isPooled && !this.calls.pending && !this.socket.destroyed) {
      this.handTo(writer);
      this.caller = undefined;
    }
    if (this.owner && !this.owner.mayWrite(this.origin)) return false;
    if (writer) this.caller = { process: writer, awaited: new Awaited(writer) };
    this.caller?.process.noteOutsideTraffic();
    if (this.role.isAccepted || bytes.length === 0) return true;
    this.calls.sent(bytes);
    this.holdFor(this.calls.pending);
    return true;
  }

  /** Its owner has died. */
  destroy(): void {
    this.socket.destroy();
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

  /** An app that shuts down waits for its connections to close. The other end may keep its half open for good. */
  private closing(kind: 'uncertain' | 'work'): void {
    const process = this.owner ?? this.caller?.process;
    this.endClosing?.();
    if (!process?.isAlive || this.isClosed || (kind === 'uncertain' && this.role.isLocal)) return;
    const awaited = new Awaited(process);
    this.endClosing = process.hold('a connection to close', kind, () => kind === 'work' || awaited.mayGoOn);
  }

  /** With the option `onread`, Node hands the bytes to a callback, in a buffer that it fills again. */
  private followOnRead(): void {
    const { socket } = this;
    const key = privateKey(socket, 'kBufferCb');
    const callback: unknown = key && Reflect.get(socket, key);
    if (!key || typeof callback !== 'function') return;
    Reflect.set(socket, key, (length: number, buffer: Uint8Array) => {
      this.received(Buffer.from(buffer.buffer, buffer.byteOffset, length));
      let bytes: Uint8Array | undefined = buffer;
      const wantsMore = this.emit('data', () => {
        const given = bytes;
        bytes = undefined;
        return callback.call(socket, length, given) !== false;
      });
      // A paused process gets them later.
      bytes &&= Buffer.from(buffer.subarray(0, length));
      return wantsMore;
    });
    this.hasOnRead = true;
  }

  private received(chunk: Buffer | null): void {
    (this.caller?.process ?? this.owner)?.noteOutsideTraffic();
    this.caller?.awaited.heard();
    if (this.role.isAccepted) return;
    if (chunk) this.calls.received(chunk);
    this.holdFor(chunk ? this.calls.pending : undefined);
  }

  private emit(event: string, emit: () => boolean): boolean {
    this.observe(event);
    const { owner, context } = this;
    if (!context) return emit();
    // A pool must hear that its idle connection has closed, and none of the app's code listens there.
    if (!owner || (!owner.isAlive && this.calls.isPooled && !this.calls.pending)) return context.runInAsyncScope(emit);
    let wasHeard = true;
    owner.deliver(() => {
      if (event === 'close' && this.isClosed) owner.setKeepsAlive(this, false);
      wasHeard = context.runInAsyncScope(emit);
    });
    return wasHeard;
  }

  private observe(event: string): void {
    const isOpen = event === ('encrypted' in this.socket ? 'secureConnect' : 'connect');
    if (isOpen || event === 'close') this.endConnecting?.();
    if (isOpen) this.caller?.awaited.heard();
    if (isOpen || event === 'close') (this.caller?.process ?? this.owner)?.noteOutsideTraffic();
    if (isOpen && !this.calls.hasSent) this.holdFor({ name: 'a server that may speak first', answer: 'lapsing' });
    if (event !== 'close') return;
    this.isClosed = true;
    this.endClosing?.();
    this.owner?.sockets.owned.delete(this);
    this.holdFor(undefined);
  }

  private holdFor(call: PendingCall | undefined): void {
    if (call === this.held?.call) return;
    this.held?.release();
    this.held = undefined;
    const { caller } = this;
    if (!call || !caller?.process.isAlive || this.role.isLocal || this.isClosed) return;
    const release = caller.process.hold(call.name, KINDS[call.answer], this.awaitedWhile(call, caller.awaited));
    this.held = { call, release };
  }

  private awaitedWhile({ answer }: PendingCall, awaited: Awaited): () => boolean {
    const { socket, calls } = this;
    // An answer that nobody reads, such as the body of a response that is ignored, wakes nobody.
    const isRead = () => socket.readableLength < socket.readableHighWaterMark;
    const isListenedTo = () => this.hasOnRead || socket.listenerCount('data') + socket.listenerCount('readable') > 0;
    switch (answer) {
      case 'owed':
        return isRead;
      case 'streaming':
        return () => isRead() && !awaited.isResident;
      case 'possible':
        return () => this.isRefed && isListenedTo() && (calls.isUsuallyAnswered || !awaited.isDispensedWith);
      case 'lapsing':
        return () => awaited.mayGoOn;
    }
  }
}
