import type { Socket } from 'node:net';
import { PlainProtocol } from './plain.js';
import type { Answer, Line, Protocol, Request } from './protocol.js';

/** What a line needs of its connection. */
export interface LineEnds extends Pick<Line, 'isLocal' | 'requested' | 'continued' | 'interim' | 'unasked'> {
  toServer(bytes: Buffer): void;
  dialAgain(): Socket;
  /** The answer to the client's own request has come, before whatever comes next. */
  answerCame(): void;
}

interface Asked {
  /** Asked for when it is sent, since the client may add to it until then. */
  request(): Request;
  readonly isClients: boolean;
  resolve(answer: Answer | undefined): void;
}

const ignore = () => {};

/** A connection's way to its server: one request at a time, the client's or the harness's own. */
export class ServerLine implements Line {
  private endClosing: (() => void) | undefined;
  protocol: Protocol;
  /** Whether the request that is at the server may never be answered. */
  isAnswerUncertain = false;
  isClosed = false;
  readonly closing = new Promise<void>((resolve) => {
    this.endClosing = resolve;
  });
  private readonly waiting: Asked[] = [];
  private current: Asked | undefined;

  constructor(private readonly ends: LineEnds) {
    this.protocol = new PlainProtocol(this);
  }

  get isFree(): boolean {
    return !this.current && !this.isClosed;
  }

  get isLocal(): boolean {
    return this.ends.isLocal;
  }

  /** Bytes that do not parse make it a plain connection from there on, and pass unharmed. */
  feed(direction: 'sent' | 'received', bytes: Buffer): void {
    try {
      this.protocol[direction](bytes);
    } catch (error) {
      if ((error as Error).name !== 'RangeError') throw error;
      this.becomePlain();
    }
  }

  requested(request: Request): void {
    this.ends.requested(request);
  }

  continued(bytes: Buffer): void {
    if (bytes.length > 0) this.ends.continued(bytes);
  }

  interim(bytes: Buffer): void {
    this.ends.interim(bytes);
  }

  unasked(bytes: Buffer): void {
    if (bytes.length > 0) this.ends.unasked(bytes);
  }

  answered(answer: Answer): void {
    if (this.current) this.finish(answer);
    else this.unasked(answer.bytes);
  }

  ask(request: Request): Promise<Answer | undefined> {
    return this.enqueue(() => request, false);
  }

  pass(request: () => Request): Promise<Answer | undefined> {
    return this.enqueue(request, true);
  }

  /** The client has gone on without an answer that was only possible. */
  stopAwaiting(): void {
    if (this.isAnswerUncertain) this.finish(undefined);
  }

  /** An answer that the close has ended, or cut short, is still the client's to hear. */
  close(): void {
    if (this.isClosed) return;
    this.protocol.serverEnded?.();
    const bytes = this.protocol.rest('received');
    this.isClosed = true;
    if (bytes.length > 0 && this.current?.isClients) this.finish({ bytes, outcome: 'cut short', isError: true });
    else this.unasked(bytes);
    this.finish(undefined);
    this.protocol.close?.();
    this.endClosing?.();
  }

  openAnother<P extends Protocol>(create: (line: Line) => P): { protocol: P; close(): void } {
    const socket = this.ends.dialAgain();
    const line = new ServerLine({
      isLocal: false,
      toServer: (bytes) => void socket.write(bytes),
      dialAgain: this.ends.dialAgain,
      ...{ requested: ignore, continued: ignore, interim: ignore, unasked: ignore, answerCame: ignore },
    });
    const protocol = create(line);
    line.protocol = protocol;
    socket.on('data', (bytes) => line.feed('received', bytes));
    socket.on('error', ignore).on('close', () => line.close());
    return { protocol, close: () => void socket.destroy() };
  }

  private enqueue(request: () => Request, isClients: boolean): Promise<Answer | undefined> {
    return new Promise((resolve) => {
      this.waiting.push({ request, isClients, resolve });
      this.sendNext();
    });
  }

  private sendNext(): void {
    while (!this.current) {
      const asked = this.waiting.shift();
      if (!asked) return;
      const request = asked.request();
      const expectation = this.isClosed ? 'none' : this.protocol.expect(request);
      this.isAnswerUncertain = expectation === 'possible';
      if (expectation === 'none') asked.resolve(undefined);
      else this.current = asked;
      if (!this.isClosed) this.ends.toServer(request.bytes);
    }
  }

  private finish(answer: Answer | undefined): void {
    const { current } = this;
    this.current = undefined;
    this.isAnswerUncertain = false;
    if (current?.isClients && answer) this.ends.answerCame();
    current?.resolve(answer);
    this.sendNext();
  }

  private becomePlain(): void {
    const [old, plain] = [this.protocol, new PlainProtocol(this)];
    const [sent, received] = [old.rest('sent'), old.rest('received')];
    this.protocol = plain;
    old.close?.();
    if (this.current) this.isAnswerUncertain = plain.expect() === 'possible';
    if (received.length > 0) plain.received(received);
    if (sent.length > 0) plain.sent(sent);
  }
}
