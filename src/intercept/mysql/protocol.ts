import { ByteStream, type Parser } from '../calls/byte-stream.js';
import type { Answer, Expectation, Line, Protocol, Request, Visit } from '../calls/protocol.js';
import { ShiftedTime } from '../calls/shifted-time.js';
import type { Failure } from '../operation.js';
import { rowsOutcome, type SqlCall, sqlCall } from '../sql/call.js';
import { type Layout, readAnswer } from './answers.js';
import { COMMANDS, ERR, encodePacket, readPacket } from './packets.js';

const PROTOCOL_VERSION = 10;
const FLAGS = { compress: 0x20, protocol41: 0x200, ssl: 0x800, noEofs: 1 << 24, zstd: 1 << 26, attributes: 1 << 27 };
const MARIADB_FLAGS = { progress: 0x01, cachedColumns: 0x10 };
const SSL_REQUEST_BYTES = 32;
/** By command. Those that are missing end the exchange of requests and answers, as replication does. */
const LAYOUTS = new Map<number, Layout | undefined>([
  [COMMANDS.query, 'results'],
  [COMMANDS.execute, 'results'],
  [COMMANDS.prepare, 'statement'],
  [COMMANDS.changeUser, 'login'],
  ...[0x02, 0x09, 0x0e, 0x1a, 0x1b, 0x1f].map((command) => [command, 'packet'] as const),
  ...[COMMANDS.quit, 0x18, 0x19].map((command) => [command, undefined] as const),
]);
const DEADLOCK = {
  error: 1213,
  state: '40001',
  text: 'Deadlock found when trying to get lock; try restarting transaction',
};
const ANY_ERROR = { state: 'HY000', text: 'a fault of kafka-double' };
/** A statement of the harness's would change what these give. */
const ASKS_ABOUT_LAST = /row_count|found_rows|warning/i;

interface MysqlRequest extends Request {
  readonly call?: SqlCall | undefined;
  readonly layout?: Layout | undefined;
  readonly sql?: string | undefined;
}

/** The protocol of MySQL and MariaDB, from the client's answer to the greeting on. */
export class MysqlProtocol implements Protocol {
  readonly serverKind = 'MySQL';
  readonly hasSession = true;
  /** "ER_CONNECTION_KILLED". */
  readonly abandonedError = 1927;
  private readonly requests = new ByteStream(this.readRequests());
  private readonly answers = new ByteStream(this.readAnswers());
  private readonly prepared = new Map<number, string>();
  private awaited: MysqlRequest | undefined;
  private hasEofs = true;
  /** With query attributes agreed, a query begins by saying that it has none. */
  private queryPrefix = '';
  private hasSetClock = false;

  constructor(
    private readonly line: Line,
    private readonly greeting: Buffer,
  ) {}

  static isGreeting(bytes: Buffer): boolean {
    return bytes.length > 20 && bytes.readUInt32LE() === bytes.length - 4 && bytes[4] === PROTOCOL_VERSION;
  }

  sent(bytes: Buffer): void {
    this.requests.push(bytes);
  }

  expect(request: MysqlRequest): Expectation {
    this.awaited = request;
    return request.layout ? 'owed' : 'none';
  }

  received(bytes: Buffer): void {
    this.answers.push(bytes);
  }

  rest(direction: 'sent' | 'received'): Buffer {
    return (direction === 'sent' ? this.requests : this.answers).takeAll();
  }

  /** A session's clock can be set, and then goes for its defaults and triggers too. */
  async apply({ layout, sql = '' }: MysqlRequest, visit: Visit): Promise<Answer | undefined> {
    const time = visit.server.state(ShiftedTime);
    const leadMs = time.isNeeded && layout === 'results' && !ASKS_ABOUT_LAST.test(sql) ? time.leadMs() : undefined;
    if (leadMs || (leadMs === 0 && this.hasSetClock)) {
      this.hasSetClock = true;
      await this.run(`SET timestamp = ${((visit.server.host.realNow() + leadMs) / 1000).toFixed(6)}`);
    }
    return visit.pass();
  }

  async fail({ call }: MysqlRequest, { error, message }: Failure): Promise<Answer> {
    // Any other error undoes only its own statement.
    if (error === DEADLOCK.error || call?.verb === 'COMMIT') await this.run('ROLLBACK');
    const { state, text } = error === DEADLOCK.error ? DEADLOCK : ANY_ERROR;
    const payload = Buffer.concat([Buffer.alloc(3), Buffer.from(`#${state}${message ?? text}`)]);
    payload.writeUInt8(ERR);
    payload.writeUInt16LE(Number(error), 1);
    return { bytes: encodePacket(1, payload), outcome: String(error), isError: true };
  }

  async abandon(): Promise<void> {
    await this.run('ROLLBACK');
  }

  private run(sql: string): Promise<Answer | undefined> {
    const payload = Buffer.from(`\x03${this.queryPrefix}${sql}`);
    return this.line.ask({ bytes: encodePacket(0, payload), layout: 'results' } as MysqlRequest);
  }

  private *readRequests(): Parser {
    let { payload } = yield* readPacket();
    if (payload.length === SSL_REQUEST_BYTES && payload.readUInt32LE() & FLAGS.ssl) {
      this.line.requested({ bytes: this.requests.take(), isUrgent: true });
      ({ payload } = yield* readPacket());
    }
    this.agree(payload);
    this.line.requested({ bytes: this.requests.take(), layout: 'login' } as MysqlRequest);
    for (;;) {
      const packet = yield* readPacket();
      // Only a login has packets of the client's that begin no command.
      const request =
        packet.sequence > 0 && packet.payload.length < 0xff_ffff ? { layout: 'login' } : this.describe(packet.payload);
      this.line.requested({ bytes: this.requests.take(), ...request });
    }
  }

  private agree(response: Buffer): void {
    const at = this.greeting.indexOf(0, 5) + 14;
    const offered = this.greeting.readUInt16LE(at) | (this.greeting.readUInt16LE(at + 5) << 16);
    const agreed = offered & response.readUInt32LE();
    const hasOtherLayout = response.readUInt32LE(28) & (MARIADB_FLAGS.progress | MARIADB_FLAGS.cachedColumns);
    if (agreed & (FLAGS.compress | FLAGS.zstd) || !(agreed & FLAGS.protocol41) || hasOtherLayout)
      throw new RangeError('A dialect that is not followed');
    this.hasEofs = !(agreed & FLAGS.noEofs);
    this.queryPrefix = agreed & FLAGS.attributes ? '\0\x01' : '';
  }

  private describe(payload: Buffer): Omit<MysqlRequest, 'bytes'> {
    const command = payload.readUInt8();
    if (!LAYOUTS.has(command)) throw new RangeError('A command that is not followed');
    const layout = LAYOUTS.get(command);
    if (command === COMMANDS.prepare) return { layout, sql: payload.toString('utf8', 1) };
    if (layout !== 'results') return { layout };
    const sql =
      command === COMMANDS.query
        ? payload.toString('utf8', 1 + this.queryPrefix.length)
        : (this.prepared.get(payload.readUInt32LE(1)) ?? 'EXECUTE');
    return { layout, sql, call: sqlCall('mysql', [{ statement: sql, values: [] }], payload) };
  }

  private *readAnswers(): Parser {
    for (;;) {
      const { payload } = yield* readPacket();
      const { layout = 'packet', sql = '', call } = this.awaited ?? {};
      const { error, rows, statementId } = yield* readAnswer(layout, payload, this.hasEofs);
      if (statementId !== undefined) this.prepared.set(statementId, sql);
      const hasRows = call?.statements.some(({ label }) => label.includes(' '));
      const outcome = error === undefined ? rowsOutcome(hasRows ? rows : undefined) : String(error);
      this.awaited = undefined;
      this.line.answered({ bytes: this.answers.take(), outcome, isError: error !== undefined });
    }
  }
}
