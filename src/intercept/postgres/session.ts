import type { Answer, Line } from '../calls/protocol.js';
import { Answers } from './answers.js';
import { encode, type Message, message, rowsIn } from './messages.js';
import type { PostgresRequest } from './requests.js';

const OWN_NAME = 'kafka_double';
const [NO_TYPES, NO_VALUES, ALL_ROWS] = [Buffer.alloc(2), Buffer.alloc(6), Buffer.alloc(4)];

/** A client's session, in which the harness may ask things of its own between the client's requests. */
export class Session {
  readonly answers: Answers;

  constructor(readonly line: Line) {
    this.answers = new Answers(line);
  }

  /** Whether it could run a statement now. */
  get isUsable(): boolean {
    const { status, isSkipping, isCopying } = this.answers;
    return this.line.isFree && (status === 'I' || status === 'T') && !isSkipping && !isCopying;
  }

  send(messages: readonly Message[], until: PostgresRequest['until']): Promise<Answer | undefined> {
    return this.line.ask({ bytes: encode(messages), until } as PostgresRequest);
  }

  /** A simple query would destroy the client's unnamed statement, and a Sync would close its portals. */
  run(...statements: string[]): Promise<Answer | undefined> {
    const close = [message('C', `P${OWN_NAME}`), message('C', `S${OWN_NAME}`)];
    const messages = statements.flatMap((sql) => [
      ...close,
      message('P', OWN_NAME, sql, NO_TYPES),
      message('B', OWN_NAME, OWN_NAME, NO_VALUES),
      message('E', OWN_NAME, ALL_ROWS),
    ]);
    messages.push(...close);
    if (this.answers.isSynced) return this.send([...messages, message('S')], 'ready');
    return this.send([...messages, message('H')], messages.length);
  }

  /** Gives nothing where it fails, as on a server that only speaks the protocol. The client's transaction is unharmed. */
  async query(sql: string): Promise<(string | null)[][] | undefined> {
    const isInTransaction = this.answers.status === 'T';
    const release = `RELEASE ${OWN_NAME}`;
    const answer = await (isInTransaction ? this.run(`SAVEPOINT ${OWN_NAME}`, sql, release) : this.run(sql));
    if (!answer?.isError) return answer && rowsIn(answer.bytes);
    if (this.answers.isSkipping) await this.send([message('S')], 'ready');
    if (isInTransaction) await this.run(`ROLLBACK TO ${OWN_NAME}`, release);
    return undefined;
  }

  /** For a session whose login was not seen. */
  async learnState(): Promise<Answers['status']> {
    await this.send([message('S')], 'ready');
    const rows = this.isUsable ? await this.query('SELECT pg_backend_pid()') : undefined;
    if (rows) this.answers.processId = Number(rows[0]?.[0]);
    return this.answers.status;
  }

  /** Ends whatever is open. */
  async rollBack(): Promise<void> {
    if (this.answers.isCopying) await this.send([message('f', 'its process has died')], 'copied');
    if (!this.answers.isSynced) await this.send([failingMessage(), message('S')], 'ready');
    if (this.answers.status === 'T' || this.answers.status === 'E') await this.run('ROLLBACK');
  }
}

/** The server refuses it, and so leaves the transaction as any error does. */
export function failingMessage(): Message {
  return message('E', 'a fault of kafka-double', ALL_ROWS);
}
