import { ByteStream, type Parser } from '../calls/byte-stream.js';
import type { SeenSqlCall } from '../calls/call.js';
import type { Request } from '../calls/protocol.js';
import { type SqlCall, sqlCall } from '../sql/call.js';
import { Fields, readBody, readMessage } from './messages.js';

const [VERSION_3, CANCEL, SSL, GSS] = [3, 80877102, 80877103, 80877104];
const CLIENT_TYPES = 'BCDEFHPQSXcdfp';
/** Each of these gets one message that completes it. */
const EXTENDED_TYPES = 'PBDEC';

export interface PostgresRequest extends Request {
  readonly call?: SqlCall | undefined;
  /** What ends its answer: one byte, a request for a password, ReadyForQuery, so many completions, or the end of COPY. */
  readonly until?: 'byte' | 'login' | 'ready' | 'copied' | number;
  /** All the SQL that it executes, that which is no call too. */
  readonly executed?: readonly SeenSqlCall[];
}

export function isStartUp(bytes: Buffer): boolean {
  if (bytes.length < 8 || bytes.readUInt32BE() > 10_000) return false;
  return bytes.readUInt16BE(4) === VERSION_3 || [CANCEL, SSL, GSS].includes(bytes.readUInt32BE(4));
}

/** For a connection that was logged in before a process came to use it: whole messages, the first with a statement. */
export function isQuery(bytes: Buffer): boolean {
  if (!'QPB'.includes(bytes.toString('latin1', 0, 1))) return false;
  let at = 0;
  while (at + 5 <= bytes.length && bytes.readInt32BE(at + 1) >= 4) at += 1 + bytes.readInt32BE(at + 1);
  return at === bytes.length;
}

/** Cuts what a client sends into requests: each a simple query, or the extended messages up to a Sync or a Flush. */
export class Requests {
  readonly stream = new ByteStream(this.read());
  /** The parameters of the session, as the client first gave them. */
  startUp = '';
  private readonly prepared = new Map<string, string>();
  private readonly portals = new Map<string, SeenSqlCall>();

  constructor(
    private readonly found: (request: PostgresRequest) => void,
    private readonly isLoggedIn: boolean,
  ) {}

  private *read(): Parser {
    if (!this.isLoggedIn) yield* this.readStartUp();
    let [executed, last, completions]: [SeenSqlCall[], SeenSqlCall[], number] = [[], [], 0];
    for (;;) {
      const { type, body } = yield* readMessage(CLIENT_TYPES);
      executed.push(...this.follow(type, new Fields(body)));
      if (EXTENDED_TYPES.includes(type)) {
        completions++;
        continue;
      }
      // COPY takes effect once its data has ended.
      if (type === 'c') executed = last;
      const until = ({ H: completions, p: 'login', c: 'copied', f: 'copied', d: 0, X: 0 } as const)[type] ?? 'ready';
      const bytes = this.stream.take();
      const content = Buffer.from(JSON.stringify(executed));
      this.found({ bytes, until, executed, call: sqlCall('postgres', executed, content) });
      [executed, last, completions] = [[], executed.length > 0 ? executed : last, 0];
    }
  }

  private *readStartUp(): Parser<void> {
    for (;;) {
      const body = yield* readBody();
      const code = body.readUInt32BE();
      const until = code === CANCEL ? 0 : code === SSL || code === GSS ? 'byte' : 'login';
      this.startUp = body.toString();
      this.found({ bytes: this.stream.take(), until });
      if (until === 'login') return;
    }
  }

  /** Gives what a message executes. */
  private follow(type: string, fields: Fields): SeenSqlCall[] {
    if (type === 'Q') return [{ statement: fields.text(), values: [] }];
    if (type === 'P') this.prepared.set(fields.text(), fields.text());
    if (type === 'B') {
      const [portal, statement] = [fields.text(), this.prepared.get(fields.text()) ?? 'EXECUTE'];
      fields.skipFormats();
      this.portals.set(portal, { statement, values: fields.values() });
    }
    if (type !== 'E') return [];
    const name = fields.text();
    return [this.portals.get(name) ?? { statement: 'FETCH', values: [] }];
  }
}
