import { ByteStream, type Parser } from './byte-stream.js';
import type { CallTracker, PendingCall } from './call-tracker.js';

const PROTOCOL_MAJOR = 3;
/** The major version of the requests for TLS, for GSSAPI and to cancel a query. */
const SPECIAL_MAJOR = 1234;
const HEADER_BYTES = 5;
/** Each ends the answer to a Describe or an Execute. */
const RESULT_ENDS = 'TnCsI';
const ADVISORY_LOCK = 'pg_advisory_lock(';
const LISTEN_TAG = 'LISTEN\0';

function isStartup(bytes: Buffer): boolean {
  const isWhole = bytes.length >= 8 && bytes.readUInt32BE(0) === bytes.length;
  return isWhole && [PROTOCOL_MAJOR, SPECIAL_MAJOR].includes(bytes.readUInt16BE(4));
}

/** PostgreSQL's protocol, version 3. An answer is whole at ReadyForQuery or, after a Flush, at its last result. */
export class PostgresCalls implements CallTracker {
  pending: PendingCall | undefined;
  private isListening = false;
  private readonly requests = new ByteStream(this.readRequests());
  private readonly answers = new ByteStream(this.readAnswers());
  private readiesOwed = 0;
  private resultsOwed = 0;
  private isAskingForTls = false;

  /** A connection that the test opened may be met at any query. */
  static recognises(bytes: Buffer): boolean {
    const isQuery = bytes.length > HEADER_BYTES && 'QPB'.includes(bytes.toString('latin1', 0, 1));
    return isStartup(bytes) || (isQuery && bytes.readUInt32BE(1) > 4 && bytes.readUInt32BE(1) < bytes.length);
  }

  get mayPush(): boolean {
    return this.isListening || this.pending?.answer === 'lapsing';
  }

  sent(bytes: Buffer): void {
    if (!isStartup(bytes)) this.requests.push(bytes);
    else if (bytes.readUInt16BE(4) === PROTOCOL_MAJOR) this.readiesOwed++;
    else this.isAskingForTls = true;
    // A standby waits for such a lock until its leader dies.
    if (bytes.includes(ADVISORY_LOCK)) this.pending ??= { name: 'a lock of PostgreSQL', answer: 'lapsing' };
    this.update();
  }

  received(bytes: Buffer): void {
    // That answer is a single byte.
    if (this.isAskingForTls) this.isAskingForTls = false;
    else this.answers.push(bytes);
    this.update();
  }

  private update(): void {
    const isOwed = this.isAskingForTls || this.readiesOwed > 0 || this.resultsOwed > 0;
    this.pending = isOwed ? (this.pending ?? { name: 'an answer from PostgreSQL', answer: 'owed' }) : undefined;
  }

  private *readRequests(): Parser {
    let unflushed = 0;
    let isCopying = false;
    for (;;) {
      const { type, length } = headerOf(yield { read: HEADER_BYTES });
      yield { skip: length };
      // The server ignores a Sync that comes before the data of a COPY, so the one after the data stands in for it.
      if (type === 'Q' || (type === 'S' && !(isCopying && this.readiesOwed > 0))) this.readiesOwed++;
      isCopying = 'dcf'.includes(type);
      if (type === 'D' || type === 'E') unflushed++;
      if (type === 'H') this.resultsOwed += unflushed;
      if (type === 'H' || type === 'S') unflushed = 0;
    }
  }

  private *readAnswers(): Parser {
    for (;;) {
      const { type, length } = headerOf(yield { read: HEADER_BYTES });
      const body = yield type === 'C' ? { read: length } : { skip: length };
      this.isListening ||= type === 'C' && body.toString() === LISTEN_TAG;
      if (type === 'Z') this.readiesOwed = Math.max(0, this.readiesOwed - 1);
      if (type === 'Z' || type === 'E') this.pending = undefined;
      // After an error the server skips all that comes before the next Sync.
      if (type === 'E') this.resultsOwed = 0;
      else if (this.resultsOwed > 0 && RESULT_ENDS.includes(type)) this.resultsOwed--;
    }
  }
}

function headerOf(header: Buffer): { type: string; length: number } {
  return { type: header.toString('latin1', 0, 1), length: header.readInt32BE(1) - 4 };
}
