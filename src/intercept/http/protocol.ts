import { STATUS_CODES } from 'node:http';
import type { Timer } from '../../base/clock.js';
import { STREAM_AFTER_MS } from '../../sim/time/pacer.js';
import { afterRealTime } from '../../sim/time/real-time.js';
import { ByteStream, EMPTY, join, type Parser } from '../calls/byte-stream.js';
import type { Call } from '../calls/call.js';
import type { Answer, Expectation, Line, Protocol, Request } from '../calls/protocol.js';
import type { Failure } from '../operation.js';
import { httpCall, httpResult } from './call.js';
import { errorResponse } from './errors.js';
import { type Head, hasLength, readBody, readHead } from './messages.js';

const REQUEST_LINE = /^([A-Z-]+) (\S+) HTTP\/1\.[01]$/;
const STATUS_LINE = /^HTTP\/1\.[01] \d{3}/;
/** A rule sees so much of a request's body. */
const SEEN_BODY_BYTES = 1024 * 1024;
/** A longer answer is passed on as it comes. */
const KEPT_ANSWER_BYTES = 16 * 1024 * 1024;

interface HttpRequest extends Request {
  readonly method?: string;
}

/** HTTP/1.1. A request begins with its head, and its body follows it to the server. */
export class HttpProtocol implements Protocol {
  readonly serverKind = 'HTTP server';
  readonly isPooled = true;
  tail: 'streaming' | undefined;
  private readonly requests = new ByteStream(this.readRequests());
  private readonly responses = new ByteStream(this.readResponses());
  /** Set from the end of a request's head until its first bytes have been passed on. */
  private begun: { call: Call; method: string } | undefined;
  private isInBody = false;
  private method: string | undefined;
  /** Set while the body of an answer is being kept until it is whole. */
  private kept: { status: number; bytes: number; endsWithClose: boolean; timer?: Timer } | undefined;

  constructor(private readonly line: Line) {}

  static recognises(written: Buffer): boolean {
    return /^[A-Z-]{3,12} (\/|\*|https?:|\S+:\d+ )/.test(written.toString('latin1', 0, 300));
  }

  get mayPush(): boolean {
    return this.tail !== undefined;
  }

  sent(bytes: Buffer): void {
    this.requests.push(bytes);
    if (this.isInBody) this.passRequestOn();
  }

  expect({ method }: HttpRequest): Expectation {
    this.method = method;
    return method === undefined ? 'none' : 'owed';
  }

  received(bytes: Buffer): void {
    this.responses.push(bytes);
    const { kept } = this;
    if (this.tail) this.line.unasked(this.responses.take());
    if (!kept) return;
    kept.bytes += bytes.length;
    // A simulated server needs the clock for the rest, so real time says nothing about it.
    if (this.line.isLocal || kept.bytes > KEPT_ANSWER_BYTES) this.stream();
    else kept.timer ??= afterRealTime(STREAM_AFTER_MS, () => this.stream());
  }

  rest(direction: 'sent' | 'received'): Buffer {
    return (direction === 'sent' ? this.requests : this.responses).takeAll();
  }

  serverEnded(): void {
    if (this.kept?.endsWithClose) this.answer();
    this.tail = undefined;
  }

  async fail({ method }: HttpRequest, failure: Failure): Promise<Answer> {
    const { status, headers, body } = errorResponse(failure);
    const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}\r\n`);
    const length = 'content-length' in headers ? '' : 'content-length: 0\r\n';
    const head = `HTTP/1.1 ${status} ${STATUS_CODES[status] ?? 'Error'}\r\n${lines.join('')}${length}\r\n`;
    return {
      bytes: Buffer.from(head + (method === 'HEAD' ? '' : body)),
      outcome: String(failure.error),
      isError: true,
    };
  }

  close(): void {
    this.kept?.timer?.cancel();
  }

  private *readRequests(): Parser {
    for (;;) {
      const head = yield* readHead(REQUEST_LINE);
      const [, method = '', path = ''] = REQUEST_LINE.exec(head.startLine) ?? [];
      const { headers } = head;
      const body: Buffer[] = [];
      let seenBytes = 0;
      const call = httpCall({ method, path, host: headers.host ?? '', headers }, () => join(body));
      this.begun = { call, method };
      this.isInBody = true;
      yield* readBody(head, (piece) => {
        seenBytes += piece.length;
        if (seenBytes <= SEEN_BODY_BYTES) body.push(piece);
      });
      this.isInBody = false;
      this.passRequestOn();
    }
  }

  private passRequestOn(): void {
    const { begun } = this;
    const bytes = this.requests.take();
    this.begun = undefined;
    if (begun) this.line.requested({ bytes, ...begun });
    else this.line.continued(bytes);
  }

  private *readResponses(): Parser {
    for (;;) {
      const head = yield* readHead(STATUS_LINE);
      const status = Number(head.startLine.slice(9, 12));
      if (status < 200 && status !== 101) this.line.interim(this.responses.take());
      else yield* this.readFinalResponse(head, status);
    }
  }

  private *readFinalResponse(head: Head, status: number): Parser<void> {
    const isTunnel = status === 101 || (this.method === 'CONNECT' && status < 300);
    const hasBody = !isTunnel && this.method !== 'HEAD' && status !== 204 && status !== 304;
    this.kept = { status, bytes: 0, endsWithClose: hasBody && !hasLength(head) };
    if (hasBody && head.headers['content-type']?.startsWith('text/event-stream')) this.stream();
    if (hasBody && hasLength(head)) yield* readBody(head);
    else if (hasBody) yield { skip: Number.POSITIVE_INFINITY };
    if (this.kept) this.answer();
    else this.line.unasked(this.responses.take());
    this.tail = undefined;
    if (isTunnel) throw new RangeError('Another protocol follows');
  }

  private stream(): void {
    this.tail = 'streaming';
    this.answer();
  }

  private answer(): void {
    const { kept } = this;
    this.close();
    this.kept = undefined;
    this.line.answered({ bytes: kept ? this.responses.take() : EMPTY, ...httpResult({ status: kept?.status ?? 0 }) });
  }
}
