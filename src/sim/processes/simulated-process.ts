import type { Socket } from 'node:net';
import type { Address } from '../../base/address.js';
import type { Timer } from '../../base/clock.js';
import type { EventLabel } from '../events/event.js';
import type { CompiledApp } from '../loader/compiled-app.js';
import type { Entry } from '../loader/entry.js';
import type { AppServer } from '../net/app-server.js';
import type { CallTap } from '../net/call-tap.js';
import { memoryRoute } from '../net/memory-route.js';
import { connectInMemory } from '../net/memory-socket.js';
import { OutsideSockets } from '../net/outside-sockets.js';
import { outsideProcesses, runAs } from '../node/current-process.js';
import { holdUntilFetchIsReady } from '../node/fetch-channels.js';
import { patchHttp2 } from '../node/http2-patches.js';
import { patchNock } from '../node/nock-patches.js';
import { type ProcessContext, processContext } from '../node/process-context.js';
import { type Launch, ProcessState } from '../node/process-state.js';
import type { HoldKind, Release } from '../time/holds.js';
import { afterRealTime, realNow } from '../time/real-time.js';
import { LONGEST_BACKOFF_MS } from '../waits/progress.js';
import { Children } from './children.js';
import type { ClientOptions } from './client-settings.js';
import { functionHolds, loadsModules } from './function-start.js';
import { Inbox } from './inbox.js';
import { type HttpServer, Incarnation, type Start } from './incarnation.js';
import { captureOrigin, endlessLoopError, foreignSocketError, idleRestartError, runawayError } from './misuse.js';
import { mocksNetwork } from './own-process.js';
import type { ClusterAccess } from './process-host.js';
import { ProcessTime } from './process-time.js';
import { RealWork } from './real-work.js';
import type { App } from './types.js';
import { VirtualTimers } from './virtual-timers.js';

/** What an app begins later than this, it begins for a timer. */
const START_UP_MS = 10_000;

interface Program<T> extends Omit<Launch, 'env'> {
  readonly app: App<T> | Entry;
  readonly env: Readonly<Record<string, string>>;
  /** Starts its entry file again, as a child. */
  continueAsChild(compiled: CompiledApp | undefined): void;
}

/** One start of an app inside this Node process, with its own time, randomness, environment and connections. */
export class SimulatedProcess<T> extends Incarnation<T> implements ProcessContext {
  readonly state: ProcessState;
  readonly timers: VirtualTimers;
  readonly work = new RealWork(this);
  readonly children = new Children(this);
  readonly sockets: OutsideSockets;
  isFetchDialling = false;
  readonly time = new ProcessTime(this.host.clock, () => this.stopEndlessLoop());
  private readonly inbox = new Inbox(this, (task) => this.attempt(task));
  private readonly timerLabel: EventLabel = { owner: this.name, kind: 'timer' };
  /** What keeps it alive, as a handle keeps Node alive. */
  private readonly referenced = new Set<object>();
  private hasReferencedAny = false;
  private unconnectedSince: number | undefined;
  private phase: 'opening' | 'unfinished' | 'returned' | 'gone' = 'opening';
  private readonly startedAt = this.host.clock.now();
  /** Set where a start that does nothing shows that it found the last one's state. */
  private readonly mustDoSomething: boolean;

  constructor(
    start: Start,
    private readonly program: Program<T>,
  ) {
    super(start);
    const { app } = program;
    const { hasJoined = false, hasConnected = false } = start.previous ?? {};
    const env = () => ({ ...this.access?.settings().env, ...program.env });
    this.state = new ProcessState(this, { ...program, env });
    this.timers = new VirtualTimers(this);
    this.sockets = new OutsideSockets(this, (other) => other instanceof SimulatedProcess && other.host === this.host);
    this.mustDoSomething = typeof app === 'function' && (hasJoined || (hasConnected && loadsModules(app)));
  }

  get livesInRealTime(): boolean {
    return this.time.isReal;
  }

  get hasOwnThreads(): boolean {
    return this.time.isReal;
  }

  get isDetached(): boolean {
    return this.livesInRealTime || this.isPaused;
  }

  get tap(): CallTap {
    return this.host.tap;
  }

  get turn(): number {
    return this.host.turns();
  }

  get isAtRest(): boolean {
    return this.host.isDoneWithRecords(this.name) && !this.sockets.isServing;
  }

  get wasGivenRecords(): boolean {
    return this.host.wasGivenRecords(this.name);
  }

  get hasWorkInHand(): boolean {
    return this.sockets.isServing || (this.wasGivenRecords && !this.host.isDoneWithRecords(this.name));
  }

  get isStartingUp(): boolean {
    return this.time.now() - this.startedAt < START_UP_MS && !this.wasGivenRecords && !this.sockets.hasServed;
  }

  get demandedMs(): number {
    return this.host.demandedMs();
  }

  get output(): string {
    return this.state.output;
  }

  get env(): Incarnation['env'] {
    return this.state.env;
  }

  get httpServers(): HttpServer[] {
    return this.sockets.servers.flatMap(({ speaksHttp, port, boundAt, server }) =>
      speaksHttp && boundAt ? { port: Number(port), boundAt, isSecure: 'setSecureContext' in server } : [],
    );
  }

  override get mayBeWoken(): boolean {
    return (
      this.isAlive &&
      (this.sockets.mayBeWoken || this.children.hasAny || (this.phase === 'unfinished' && this.referenced.size === 0))
    );
  }

  override get mayHandleSigterm(): boolean {
    return this.state.signals.handlesSigterm;
  }

  /** The threads of a native client outlive the process, unless it disconnected. */
  protected override get leavesThreadsBehind(): boolean {
    return this.livesInRealTime && this.ending?.code !== 0;
  }

  now(): number {
    return this.time.read();
  }

  uptimeMs(): number {
    return this.now() - this.startedAt;
  }

  after(delayMs: number, fire: () => void): Timer {
    const { clock } = this.host;
    if (!this.isAlive) return { cancel() {} };
    if (!this.livesInRealTime) return clock.schedule(this.timerLabel, delayMs + this.time.leadMs, fire);
    return clock.deadline({ kind: 'session', delayMs, owners: () => [this] }, fire);
  }

  deliver(task: () => void): void {
    this.inbox.deliver(task);
  }

  run(task: () => void): void {
    this.attempt(() => runAs(this, task));
  }

  soon(task: () => void): void {
    this.atOnce(() => this.deliver(() => runAs(this, task)));
  }

  hold(name: string, kind: HoldKind = 'load', isActive?: () => boolean): Release {
    if (this.phase === 'gone') return () => {};
    return this.host.holds.acquire({ owner: this, name, kind, ...(isActive && { isActive }) });
  }

  holdForClient(name: string, isActive?: () => boolean): Release {
    const owner = { name: `a client of ${this.name}` };
    return this.host.holds.acquire({ owner, name, kind: 'uncertain', ...(isActive && { isActive }) });
  }

  setKeepsAlive(resource: object, keepsAlive: boolean): void {
    this.hasReferencedAny ||= keepsAlive;
    if (keepsAlive) this.referenced.add(resource);
    else if (this.referenced.delete(resource)) this.host.wake();
  }

  noteOutsideTraffic(repeats = false): void {
    if (!this.isAlive) return;
    this.timers.noteEvent();
    this.host.noteOutsideTraffic(this.name, repeats);
  }

  passPoint(name: string): Promise<void> {
    return new Promise((resolve) => {
      if (!this.isAlive) return;
      const visit = { name, process: this.name, owner: this };
      const proceed = () => {
        this.setKeepsAlive(visit, false);
        resolve();
      };
      this.setKeepsAlive(visit, true);
      this.host.act(() => {
        this.host.record({ type: 'point', process: this.name, name });
        this.host.passPoint(visit, () => this.deliver(proceed));
      });
    });
  }

  dial(socket: Socket, address: Address | undefined, options: object, server: AppServer | undefined): boolean {
    if (!this.isAlive) {
      // Writes queue up behind a connection that never comes.
      Object.assign(socket, { connecting: true, emit: () => true });
      return true;
    }
    if (this.isFetchDialling) holdUntilFetchIsReady(socket, this);
    this.isFetchDialling = false;
    const origin = captureOrigin();
    const route =
      address &&
      this.access?.route({
        socket,
        address,
        options,
        routeWith: (accept) => memoryRoute(this, socket, { address, accept, clock: this.host.clock, origin }),
        hold: (name) => this.hold(name),
      });
    if (route === undefined) this.sockets.dial(socket, address, options, server);
    else if ('accept' in route) connectInMemory(socket, route);
    else this.host.fail(route);
    return route !== undefined;
  }

  /** Living processes may share a pool of real sockets, but not a connection to Kafka. */
  mayWrite(origin: Error, isExclusive = false): boolean {
    const writer = processContext();
    if (writer && !writer.isAlive) return false;
    if (!writer || writer === this || (this.isAlive && !isExclusive)) return this.isAlive;
    // Its cluster may be a later one than this process's.
    writer.failTest(foreignSocketError(writer.name, this, origin));
    return false;
  }

  moveToChild(compiled: CompiledApp | undefined): boolean {
    if (mocksNetwork()) return false;
    this.deliver(() =>
      this.host.act(() => {
        this.handOver();
        this.program.continueAsChild(compiled);
      }),
    );
    return true;
  }

  failTest(error: Error): void {
    this.host.fail(error);
  }

  runaway(origin: Error): void {
    this.host.fail(runawayError(this.name, origin));
    this.end({ change: 'crashed', code: null, reason: 'a runaway timer loop' });
  }

  override dialledOverTcp(): void {
    if (this.livesInRealTime || !this.isAlive) return;
    this.time.becomeReal();
    this.timers.rearmAll();
    this.holdUntilAtWork();
  }

  override reap(): boolean {
    if (this.phase === 'gone') return false;
    if (this.ending) {
      // Nothing is reaped while the clock stands still, so the files that it was writing have been written.
      this.phase = 'gone';
      this.work.abandon();
      this.host.holds.releaseAll(this);
      this.gone.resolve(this.ending.code);
      return true;
    }
    if (this.phase !== 'returned' || this.referenced.size > 0 || !this.inbox.isEmpty || this.isPaused) return false;
    if (this.livesInRealTime ? this.hasNativeClient : this.host.holds.hasWork(this)) return false;
    if (this.mustDoSomething && !this.hasReferencedAny) this.host.fail(idleRestartError(this.name));
    this.state.ranOutOfWork();
    return true;
  }

  describe(): string {
    if (this.phase === 'opening') return 'is starting';
    const unfinished =
      typeof this.program.app === 'function' ? 'its function has not returned' : 'its entry file has not finished';
    const details = [this.phase === 'unfinished' && unfinished, this.livesInRealTime && 'in real time'].filter(Boolean);
    return details.length > 0 ? `is running (${details.join(', ')})` : 'is running';
  }

  protected begin(access: ClusterAccess): void {
    this.phase = 'unfinished';
    // The test may hand it a session or a mock that it has made.
    patchHttp2();
    patchNock();
    const { app } = this.program;
    const start = async () => (typeof app === 'function' ? this.call(app, access) : (app.load(this) as Promise<T>));
    runAs(this, start).then(
      (value) => {
        if (this.isAlive) this.phase = 'returned';
        this.result.resolve(value);
        this.host.wake();
      },
      (error) => this.run(() => this.state.threw(error)),
    );
  }

  protected sendSigterm(): void {
    this.state.signals.raise('SIGTERM');
  }

  protected halt(): void {
    this.inbox.clear();
    this.timers.clearAll();
    this.sockets.closeAll();
    this.children.killAll();
    this.work.halt();
    this.host.holds.releaseAll(this, (hold) => this.work.outlastsProcess(hold));
  }

  protected pauseChanged(): void {
    this.inbox.resume();
  }

  /** A native client is also without a connection for a moment as it goes from one broker to the next. */
  private get hasNativeClient(): boolean {
    if (this.access?.hasOpenConnections) this.unconnectedSince = undefined;
    else if (this.wasAskedToStop) return false;
    else if (this.unconnectedSince === undefined) {
      this.unconnectedSince = realNow();
      afterRealTime(LONGEST_BACKOFF_MS + 1, this.host.wake);
    }
    return realNow() - (this.unconnectedSince ?? Number.POSITIVE_INFINITY) < LONGEST_BACKOFF_MS;
  }

  private call(app: App<T>, access: ClusterAccess): T | Promise<T> {
    const { signals } = this.state;
    const isUnseen = () => this.phase === 'unfinished' && !this.hasReferencedAny;
    for (const hold of functionHolds(app, this, isUnseen)) this.host.holds.acquire(hold);
    return app({
      brokers: outsideProcesses(() => access.settings()).brokers,
      clientSettings: (options?: ClientOptions) => outsideProcesses(() => access.settings(options)),
      get signal() {
        return signals.abortSignal;
      },
    });
  }

  private attempt(task: () => void): void {
    this.time.endLoop();
    try {
      task();
    } catch (error) {
      runAs(this, () => this.state.signals.uncaught('uncaughtException', error));
    }
  }

  private stopEndlessLoop(): never {
    const error = endlessLoopError(this.name, captureOrigin());
    this.host.fail(error);
    this.end({ change: 'crashed', code: null, reason: 'an endless loop' });
    throw error;
  }
}
