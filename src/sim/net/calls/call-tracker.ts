/** What a connection is waiting for. */
export interface PendingCall {
  /** Completes "… is waiting for". It holds no value, key or password. */
  readonly name: string;
  /**
   * - `owed`: the server owes an answer.
   * - `possible`: it may, as far as can be told.
   * - `streaming`: an answer has begun, and may be meant never to end.
   * - `lapsing`: the answer is whole, or waits for some outside event, unless more comes at once.
   */
  readonly answer: 'owed' | 'possible' | 'streaming' | 'lapsing';
}

/** Follows the bytes of a client's connection, only to tell when an answer is whole. It changes none of them. */
export interface CallTracker {
  sent(bytes: Buffer): void;
  received(bytes: Buffer): void;
  /** The same object for as long as nothing changes. */
  readonly pending: PendingCall | undefined;
  /** Whether the server may speak unasked. */
  readonly mayPush: boolean;
  /** Whether a pool of Node's own may hand the idle connection to another process. */
  readonly isPooled?: boolean;
}

/** Any protocol in which a write is followed by a read. */
export class PlainCalls implements CallTracker {
  pending: PendingCall | undefined;
  readonly mayPush = true;
  /** How many writes have had an answer. */
  answers = 0;

  sent(): void {
    if (this.pending?.answer !== 'possible') this.pending = { name: 'an answer', answer: 'possible' };
  }

  received(): void {
    if (this.pending?.answer === 'possible') this.answers++;
    this.pending = { name: 'the rest of an answer', answer: 'lapsing' };
  }
}
