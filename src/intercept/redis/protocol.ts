import { ByteStream, type Parser } from '../calls/byte-stream.js';
import type { Answer, Expectation, Line, Protocol, Visit } from '../calls/protocol.js';
import type { Server } from '../calls/server.js';
import { ShiftedTime } from '../calls/shifted-time.js';
import type { Failure } from '../operation.js';
import { BlockingRead, blockingTimeoutMs } from './blocking-read.js';
import { type Command, describeCommand, redisCall } from './commands.js';
import { Expiries } from './expiries.js';
import { type Connections, Lifetimes } from './lifetimes.js';
import { withLogin } from './login.js';
import { relianceOnClock } from './own-clock.js';
import { readCommand } from './resp.js';
import { type RedisRequest, Session } from './session.js';

const MESSAGES: Readonly<Record<string, string>> = {
  READONLY: "You can't write against a read only replica.",
  LOADING: 'Redis is loading the dataset in memory',
  OOM: "command not allowed when used memory > 'maxmemory'.",
};
/** After these, replies no longer follow commands one by one. */
const ENDS_TURNS = /^(MONITOR|P?SYNC|CLIENT REPLY)\b/i;

/** RESP2 and RESP3. Each command of a pipeline is a request, and a transaction is the EXEC that applies it. */
export class RedisProtocol implements Protocol {
  readonly serverKind = 'Redis';
  readonly hasSession = true;
  readonly abandonedError = 'ERR';
  readonly session: Session;
  private readonly commands = new ByteStream(this.readCommands());
  private blocked: BlockingRead | undefined;

  constructor(private readonly line: Line) {
    this.session = new Session(line);
  }

  static recognises(written: Buffer): boolean {
    return /^\*\d+\r\n/.test(written.toString('latin1', 0, 12));
  }

  get mayPush(): boolean {
    return this.session.isSubscribed || this.blocked?.isOver === false;
  }

  sent(bytes: Buffer): void {
    this.commands.push(bytes);
  }

  expect(request: RedisRequest): Expectation {
    return this.session.await(request) ? 'owed' : 'none';
  }

  received(bytes: Buffer): void {
    this.session.stream.push(bytes);
  }

  rest(direction: 'sent' | 'received'): Buffer {
    return direction === 'sent' ? this.commands.takeAll() : this.session.rest();
  }

  async apply({ command, queued }: RedisRequest, visit: Visit): Promise<Answer | undefined> {
    const { session } = this;
    const { server, login } = visit;
    if (login && command && !session.isInMulti) {
      if (session.login.length === 0) await session.logIn(login);
      const replaced = withLogin(command, login);
      if (replaced) return visit.pass(replaced);
    }
    if (!command || (session.isInMulti && !queued)) return visit.pass();
    const timeoutMs = blockingTimeoutMs(command);
    if (timeoutMs !== undefined && timeoutMs >= 0) return this.readBlocking(command, timeoutMs, visit);
    if (!server.state(ShiftedTime).isNeeded) return this.passOnClock(queued ?? [command], visit);
    const reliance = relianceOnClock(command);
    if (reliance) server.keepRealTime(reliance, 'kafka.redis()');
    const [lifetimes, connections] = [server.state(Lifetimes), connectionsTo(server)];
    if (session.isUsable) await lifetimes.shorten(command.keys, session, connections);
    const sentAt = server.host.realNow();
    const answer = await visit.pass();
    if (session.isUsable) await lifetimes.learn(queued ?? [command], sentAt, session, connections);
    return answer;
  }

  settle(): Promise<boolean> | undefined {
    if (this.blocked?.isOver === false) return this.blocked.attempt();
    // Its answer comes behind the messages that were published before it.
    return this.session.isSubscribed && this.line.isFree ? this.session.ask(['PING']).then(() => false) : undefined;
  }

  async fail({ queued }: RedisRequest, { error, message }: Failure): Promise<Answer> {
    const text = `${error} ${message ?? MESSAGES[error] ?? 'a fault of kafka-double'}`.replace(/[\r\n]/g, ' ');
    if (queued) await this.abandon();
    const bytes = Buffer.from(queued ? `-EXECABORT Transaction discarded because of: ${text}\r\n` : `-${text}\r\n`);
    return { bytes, outcome: String(error), isError: true };
  }

  async abandon(): Promise<void> {
    const { session } = this;
    this.close();
    if (session.isInMulti || session.watched.size > 0) await session.ask([session.isInMulti ? 'DISCARD' : 'UNWATCH']);
    session.endTransaction();
  }

  close(): void {
    this.blocked?.end(undefined);
  }

  /** For a server whose clock is the cluster's. */
  private async passOnClock(commands: readonly Command[], { server, pass }: Visit): Promise<Answer | undefined> {
    const [answer, connections] = [await pass(), connectionsTo(server)];
    const isHeard = server.host.skipsTime && connections.all().some((session) => session.hearsOfKeys);
    const keys = commands.flatMap((command) => (command.writes ? command.keys : []));
    if (isHeard && this.session.isUsable) await server.state(Expiries).follow(keys, this.session, connections);
    return answer;
  }

  private async readBlocking(command: Command, timeoutMs: number, visit: Visit): Promise<Answer | undefined> {
    // The EXEC of an attempt would forget the keys that it watches.
    if (this.session.watched.size > 0) {
      visit.park('timeout');
      return visit.pass();
    }
    this.blocked = new BlockingRead(this.session, visit);
    await this.blocked.begin(command, timeoutMs);
    return this.blocked.answering;
  }

  private *readCommands(): Parser {
    let queued: Command[] | undefined;
    for (;;) {
      const words = yield* readCommand();
      if (ENDS_TURNS.test(`${words[0]} ${words[1]?.subarray(0, 8)}`)) throw new RangeError('Replies are out of turn');
      const command = describeCommand(words);
      const { name } = command;
      const bytes = this.commands.take();
      const endsQueue = ['EXEC', 'DISCARD', 'RESET'].includes(name);
      const request: RedisRequest = { bytes, command };
      if (queued && name === 'EXEC') Object.assign(request, { queued, call: redisCall(command, queued) });
      else if (!queued) Object.assign(request, { call: redisCall(command) });
      queued?.push(...(endsQueue ? [] : [command]));
      if (endsQueue || name === 'MULTI') queued = endsQueue ? undefined : (queued ?? []);
      this.line.requested(request);
    }
  }
}

function connectionsTo(server: Server): Connections {
  return {
    all: () => server.sessions(RedisProtocol).map(({ session }) => session),
    own: (like) => server.state(OwnConnections).like(like),
  };
}

/** One for each database, opened when it is first needed. */
class OwnConnections {
  private readonly opened = new Map<string, { readonly session: Promise<Session>; close(): void }>();

  like({ database, login, line }: Session): Promise<Session> {
    const known = this.opened.get(database);
    if (known) return known.session;
    const { protocol, close } = line.openAnother((own) => new RedisProtocol(own));
    const loggingIn = protocol.session.ask(['PING'], ...login.map(({ name, args }) => [name, ...args]));
    const session = loggingIn.then(() => protocol.session);
    this.opened.set(database, { session, close });
    return session;
  }

  close(): void {
    for (const { close } of this.opened.values()) close();
  }
}
