import { type CallTracker, type PendingCall, PlainCalls } from './call-tracker.js';
import { HttpCalls } from './http-calls.js';
import { PostgresCalls } from './postgres-calls.js';
import { RedisCalls } from './redis-calls.js';

const PROTOCOLS = [HttpCalls, PostgresCalls, RedisCalls];

/** Tells a connection's protocol by its first write. Bytes that do not parse make it a plain one from there on. */
export class ConnectionCalls implements CallTracker {
  private tracker: CallTracker | undefined;
  /** For a server that speaks first. */
  private readonly plain = new PlainCalls();

  get pending(): PendingCall | undefined {
    return this.current.pending;
  }

  get mayPush(): boolean {
    return this.current.mayPush;
  }

  get isPooled(): boolean {
    return this.current.isPooled === true;
  }

  get isPlain(): boolean {
    return this.current === this.plain;
  }

  /** Whether an unknown protocol has shown itself to be one of requests and answers, as a database's is. */
  get isUsuallyAnswered(): boolean {
    return this.plain.answers >= 2;
  }

  get hasSent(): boolean {
    return this.tracker !== undefined;
  }

  sent(bytes: Buffer): void {
    const Protocol = this.tracker ? undefined : PROTOCOLS.find((protocol) => protocol.recognises(bytes));
    this.tracker ??= Protocol ? new Protocol() : this.plain;
    this.follow('sent', bytes);
  }

  received(bytes: Buffer): void {
    this.follow('received', bytes);
  }

  private get current(): CallTracker {
    return this.tracker ?? this.plain;
  }

  private follow(direction: 'sent' | 'received', bytes: Buffer): void {
    try {
      this.current[direction](bytes);
    } catch (error) {
      if (!(error instanceof RangeError)) throw error;
      this.tracker = this.plain;
      this.plain[direction]();
    }
  }
}
