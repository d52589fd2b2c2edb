import type { Answer, Expectation, Line, Protocol, Visit } from '../calls/protocol.js';
import { ShiftedTime } from '../calls/shifted-time.js';
import type { Failure } from '../operation.js';
import { failRequest } from './failures.js';
import { IdleTimeout } from './idle-timeout.js';
import { LockWait, type Sibling } from './locks.js';
import { logIn } from './login.js';
import { message } from './messages.js';
import { isQuery, isStartUp, type PostgresRequest, Requests } from './requests.js';
import { SchemaClock } from './schema-clock.js';
import { Session } from './session.js';
import { LEAD_SETTING, READS_CLOCK, shiftClockIn } from './shift-clock.js';

const SETS_TIMEOUT = /(lock|statement)_timeout/i;

/** PostgreSQL's protocol, version 3. */
export class PostgresProtocol implements Protocol, Sibling {
  readonly serverKind = 'PostgreSQL';
  readonly hasSession = true;
  /** "connection_failure". */
  readonly abandonedError = '08006';
  readonly session: Session;
  lockWait: LockWait | undefined;
  private readonly requests: Requests;
  private readonly idleTimeout: IdleTimeout;
  private isListening = false;
  private hasTimeout = false;
  /** The lead that was set in the open transaction, whose `now()` must not move. */
  private hasSetLead = false;
  /** Set where the test had begun a transaction before it lent the connection. */
  private isInTestsTransaction = false;

  /** `written` is the first that it will be given. */
  constructor(line: Line, written: Buffer) {
    this.session = new Session(line);
    this.idleTimeout = new IdleTimeout(this.session);
    this.requests = new Requests((request) => line.requested(request), !isStartUp(written));
  }

  static recognises(written: Buffer): boolean {
    return isStartUp(written) || isQuery(written);
  }

  get mayPush(): boolean {
    return this.isListening || this.lockWait?.isBlocked === true;
  }

  sent(bytes: Buffer): void {
    this.requests.stream.push(bytes);
  }

  expect(request: PostgresRequest): Expectation {
    return this.session.answers.await(request) ? 'owed' : 'none';
  }

  received(bytes: Buffer): void {
    this.session.answers.push(bytes);
  }

  rest(direction: 'sent' | 'received'): Buffer {
    return direction === 'sent' ? this.requests.stream.takeAll() : this.session.answers.rest();
  }

  async apply(request: PostgresRequest, visit: Visit): Promise<Answer | undefined> {
    const { executed, call } = request;
    const { server } = visit;
    if (visit.login && !executed && request.until === 'login')
      return logIn(request.bytes, visit.login, this.session, visit);
    if (!executed) return visit.pass();
    this.idleTimeout.cancel();
    if (call && !this.session.answers.status) this.isInTestsTransaction = (await this.session.learnState()) !== 'I';
    this.isListening ||= call?.statements.some(({ verb }) => verb === 'LISTEN') === true;
    this.hasTimeout ||= executed.some(({ statement }) => SETS_TIMEOUT.test(statement));
    const isShifted = server.state(ShiftedTime).isNeeded && request.until !== 0;
    if (isShifted) await this.followClock(request, visit);
    const answering = visit.pass(isShifted ? shiftClockIn(request.bytes) : undefined);
    const mayTimeOut = this.hasTimeout || SETS_TIMEOUT.test(this.requests.startUp);
    this.lockWait = new LockWait(this.session, visit, answering, () => server.sessions(PostgresProtocol), mayTimeOut);
    // Its question may occupy a listener, which must be free to be asked for the notifications that this causes.
    await this.lockWait.follow();
    const answer = await answering;
    if (server.host.skipsTime && !this.isInTestsTransaction) await this.idleTimeout.start(request, server);
    return answer;
  }

  settle(): Promise<boolean> | undefined {
    const { session, lockWait } = this;
    if (lockWait?.isBlocked) return lockWait.follow();
    const mayBeNotified = this.isListening && session.isUsable && session.answers.status === 'I';
    if (!mayBeNotified || !session.answers.isSynced) return undefined;
    // A server that is idle sends the notifications that it has been told of before it reads a request.
    return session.send([message('S')], 'ready').then(() => false);
  }

  fail(request: PostgresRequest, failure: Failure, real: Answer | undefined): Promise<Answer | undefined> {
    return failRequest(this.session, request, failure, real);
  }

  async abandon(): Promise<void> {
    if (!this.isInTestsTransaction) await this.session.rollBack();
  }

  close(): void {
    this.idleTimeout.cancel();
  }

  private async followClock({ executed = [], call }: PostgresRequest, { server }: Visit): Promise<void> {
    const { session } = this;
    if (call) await server.state(SchemaClock).check(call.statements, session);
    if (session.answers.status !== 'T') this.hasSetLead = false;
    if (this.hasSetLead || !session.isUsable || !executed.some(({ statement }) => READS_CLOCK.test(statement))) return;
    this.hasSetLead = session.answers.status === 'T';
    await session.run(`SET ${LEAD_SETTING} = '${server.state(ShiftedTime).leadMs()} ms'`);
  }
}
