import type { ClientHttp2Stream, Http2Session, IncomingHttpHeaders } from 'node:http2';
import type { Socket } from 'node:net';
import { Awaited } from '../processes/awaited.js';
import { captureContext, ownEvents, privateField } from '../processes/process-scope.js';
import type { Release } from '../time/holds.js';
import { STREAM_AFTER_MS } from '../time/pacer.js';
import { afterRealTime } from '../time/real-time.js';
import { type Caller, connectionReset, type PendingRequest, type ResponseHead } from './call-tap.js';

/** What the server's frames cause. */
const ANSWER_EVENTS = ['response', 'trailers'];
const [END_STREAM, END_HEADERS] = [0x1, 0x4];
const INTERNAL_ERROR = 0x2;

/** A client's stream of HTTP/2 whose headers have yet to be sent, and whose answer is kept back. */
export class Http2Call implements PendingRequest {
  readonly isMocked = false;
  readonly headers: Readonly<Record<string, string>>;
  private readonly context = captureContext();
  private readonly session: Http2Session | undefined;
  private readonly emit: ClientHttp2Stream['emit'];
  private readonly push: ClientHttp2Stream['push'];
  private readonly awaited: Awaited;
  /** Absent once the client hears for itself. */
  private kept: (() => void)[] | undefined = [];
  private head: { status: number; grpcStatus?: number } | undefined;
  private settle: ((head: ResponseHead | undefined) => void) | undefined;
  private endStreaming: Release | undefined;

  constructor(
    private readonly stream: ClientHttp2Stream,
    private readonly written: readonly Buffer[],
    private readonly submit: () => void,
    private readonly caller: Caller,
    readonly isRealWork: boolean,
  ) {
    this.session = stream.session;
    this.awaited = new Awaited(caller);
    this.headers = Object.fromEntries(Object.entries(stream.sentHeaders).map(([name, value]) => [name, String(value)]));
    ownEvents(stream, caller, (event) => {
      caller.noteOutsideTraffic();
      this.awaited.heard();
      if (event !== 'close') return;
      this.endStreaming?.();
      this.settle?.(undefined);
    });
    this.emit = stream.emit.bind(stream);
    this.push = stream.push.bind(stream);
    stream.emit = (event: string, ...args: unknown[]) => {
      if (!this.kept || !ANSWER_EVENTS.includes(event)) return this.emit(event, ...args);
      this.kept.push(() => this.emit(event, ...args));
      this.noteHeaders(args[0] as IncomingHttpHeaders);
      return true;
    };
    stream.push = (chunk) => {
      if (!this.kept) return this.push(chunk);
      this.kept.push(() => this.push(chunk));
      // Node tells of headers a tick after it has read them.
      if (chunk === null) process.nextTick(() => this.settle?.(this.head));
      return true;
    };
  }

  get method(): string {
    return this.headers[':method'] ?? 'GET';
  }

  get path(): string {
    return this.headers[':path'] ?? '/';
  }

  get host(): string {
    return this.headers[':authority'] ?? this.headers.host ?? '';
  }

  get body(): Buffer {
    return Buffer.concat(this.written);
  }

  get isOpen(): boolean {
    return !this.stream.destroyed;
  }

  get isWhole(): boolean {
    return this.stream.writableEnded;
  }

  send(): Promise<ResponseHead | undefined> {
    if (!this.isOpen) return Promise.resolve(undefined);
    return new Promise((resolve) => {
      this.settle = resolve;
      this.submit();
      // The answer must come in even while the client is not reading.
      this.stream._read(0);
    });
  }

  deliver(): void {
    const { kept = [], stream, caller } = this;
    this.tell(() => {
      this.kept = undefined;
      if (stream.closed) this.hideClose();
      for (const task of kept) task();
      stream.read(0);
    });
    if (!this.isRealWork || !this.isOpen) return;
    const isRead = () => stream.readableLength < (stream.closed ? 1 : stream.readableHighWaterMark);
    // A stream that stays open may be a subscription, which is meant never to end.
    const isAwaited = () => !stream.closed && isRead() && !this.awaited.isResident;
    this.endStreaming = caller.hold('the rest of an answer over HTTP/2', 'background', isAwaited);
  }

  answerWith(status: number, headers: Readonly<Record<string, string>>, body: string): void {
    const { stream } = this;
    this.tell(() => {
      this.kept = [];
      if (stream.closed) this.hideClose();
      // Without an id it never finishes writing, and so would never close.
      stream.once('end', () => stream.destroy());
      this.emit('response', { ':status': status, ...headers }, body ? END_HEADERS : END_HEADERS | END_STREAM, []);
      if (body) this.push(Buffer.from(body));
      this.push(null);
      stream.read(0);
    });
  }

  cut(): void {
    this.tell(() => {
      const error = connectionReset();
      // Node would report that it ended well, if all of the answer has come.
      Object.defineProperty(this.stream, 'rstCode', { value: INTERNAL_ERROR });
      const socket = this.session && (privateField(this.session, 'socket') as Socket | undefined);
      // Node would only cancel one that it has yet to send.
      if (!socket || this.stream.pending) this.stream.destroy(error);
      socket?.destroy(error);
    });
  }

  /** From Node 26 on, a reader that finds the stream closed before it has ended takes it for broken. */
  private hideClose(): void {
    const { stream } = this;
    Object.defineProperty(stream, 'closed', {
      get: () => stream.readableEnded || stream.destroyed,
      configurable: true,
    });
    setImmediate(() => Reflect.deleteProperty(stream, 'closed'));
  }

  private noteHeaders(headers: IncomingHttpHeaders): void {
    const grpcStatus = headers['grpc-status'];
    if (!this.head) {
      const timer = afterRealTime(STREAM_AFTER_MS, () => this.settle?.(this.head));
      this.stream.once('close', () => timer.cancel());
    }
    this.head ??= { status: Number(headers[':status']) };
    if (grpcStatus !== undefined) this.head.grpcStatus = Number(grpcStatus);
  }

  private tell(task: () => void): void {
    this.caller.noteOutsideTraffic();
    this.caller.deliver(() => this.isOpen && this.context.runInAsyncScope(task));
  }
}
