import { ByteStream, join, type Parser } from '../calls/byte-stream.js';
import { digestOf } from '../calls/digest.js';
import type { Line } from '../calls/protocol.js';
import { rowsOutcome } from '../sql/call.js';
import { type Message, readMessage, sqlStateOf } from './messages.js';
import type { PostgresRequest } from './requests.js';

const SERVER_TYPES = '123ACDEGHIKNRSTVWZcdnstv';
/** One of these completes each extended message. */
const COMPLETIONS = '123TnCsI';
/** The steps of a login after which the server goes on by itself. */
const [LOGGED_IN, SASL_FINAL] = [0, 12];

interface Awaited {
  readonly request: PostgresRequest;
  readonly pieces: Buffer[];
  completions: number;
  rows?: number;
  error?: string;
}

/** Cuts what a server sends into answers, and follows the state of the session. */
export class Answers {
  readonly stream = new ByteStream(this.read());
  /** As ReadyForQuery gives it: idle, in a transaction, or in one that has failed. Absent until the login. */
  status: 'I' | 'T' | 'E' | undefined;
  /** False from an extended message until the next Sync. */
  isSynced = true;
  /** After an error the server skips all up to the next Sync. */
  isSkipping = false;
  isCopying = false;
  processId: number | undefined;
  private awaited: Awaited | undefined;

  constructor(private readonly line: Line) {}

  /** False if no answer will come. */
  await(request: PostgresRequest): boolean {
    const { until = 0 } = request;
    if (until === 0 || (until !== 'ready' && this.isSkipping) || (until === 'ready' && this.isCopying)) return false;
    if (until === 'copied' && !this.isCopying) return false;
    if (typeof until === 'number' || (until === 'ready' && request.bytes[0] !== 0x51)) this.isSynced = false;
    this.awaited = { request, pieces: [], completions: 0 };
    return true;
  }

  push(bytes: Buffer): void {
    if (this.awaited?.request.until !== 'byte') return void this.stream.push(bytes);
    this.awaited = undefined;
    this.line.answered({ bytes, outcome: 'ok', isError: false });
  }

  rest(): Buffer {
    return Buffer.concat([...(this.awaited?.pieces.splice(0) ?? []), this.stream.takeAll()]);
  }

  private *read(): Parser {
    for (;;) {
      const message = yield* readMessage(SERVER_TYPES);
      if (message.type === 'W') throw new RangeError('Replication is no exchange of requests and answers');
      const { awaited } = this;
      this.follow(message);
      if (!awaited || message.type === 'A') this.line.unasked(this.stream.take());
      else if (this.add(awaited, message)) this.finish(awaited);
    }
  }

  private follow({ type, body }: Message): void {
    if (type === 'K') this.processId = body.readInt32BE();
    if (type === 'E') this.isSkipping = !this.isSynced;
    if ('GCE'.includes(type)) this.isCopying = type === 'G';
    if (type === 'Z') Object.assign(this, { status: body.toString(), isSynced: true, isSkipping: false });
  }

  /** True if it ends the answer. */
  private add(awaited: Awaited, message: Message): boolean {
    const { type, body } = message;
    const { until } = awaited.request;
    awaited.pieces.push(this.stream.take());
    if (type === 'E') awaited.error ??= sqlStateOf(message);
    const count = type === 'C' ? / (\d+)\0$/.exec(body.toString('latin1'))?.[1] : undefined;
    if (count !== undefined) awaited.rows = (awaited.rows ?? 0) + Number(count);
    if (type === 'Z' || type === 'G') return true;
    if (until === 'login')
      return type === 'E' || (type === 'R' && ![LOGGED_IN, SASL_FINAL].includes(body.readInt32BE()));
    if (until === 'ready' || this.isSynced) return false;
    return (
      type === 'E' || (COMPLETIONS.includes(type) && ++awaited.completions >= (until === 'copied' ? 1 : Number(until)))
    );
  }

  private finish({ request, pieces, rows, error }: Awaited): void {
    const claims = request.call?.statements.some((statement) => statement.claims);
    const taken = claims ? pieces.filter((piece) => piece[0] === 0x44) : [];
    this.awaited = undefined;
    this.line.answered({
      bytes: join(pieces),
      outcome: error ?? rowsOutcome(rows),
      isError: error !== undefined,
      taken: taken.length > 0 ? digestOf(join(taken)) : undefined,
    });
  }
}
