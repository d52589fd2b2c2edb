import type { Server, Socket } from 'node:net';
import type { TLSSocket } from 'node:tls';
import type { Address } from '../../base/address.js';
import type { Timer } from '../../base/clock.js';
import type { ListenerSet } from '../../intercept/kafka/listener-set.js';
import { withHandshake, withoutHandshake } from '../../intercept/net/tls-socket.js';
import type { Entry } from '../loader/entry.js';
import { memoryRoute } from '../net/memory-route.js';
import { connectInMemory, type MemoryRoute } from '../net/memory-socket.js';
import { RealSockets } from '../net/real-sockets.js';
import { outsideProcesses, runAs } from '../node/current-process.js';
import { type ProcessContext, processContext } from '../node/process-context.js';
import { type Launch, ProcessState } from '../node/process-state.js';
import { realNow, realTimers } from '../time/real-time.js';
import type { ClientOptions } from './client-settings.js';
import { Incarnation } from './incarnation.js';
import { foreignSocketError, runawayError, tlsError } from './misuse.js';
import type { ClientPlan, ProcessHost } from './process-host.js';
import { RealWork } from './real-work.js';
import type { App } from './types.js';
import { VirtualTimers } from './virtual-timers.js';

/** Nothing shows an `import()` under way, so an unfinished app that owns nothing is given this long. */
const UNSEEN_WORK_MS = 2000;

interface Program<T> extends Omit<Launch, 'env'> {
  readonly app: App<T> | Entry;
  readonly client: ClientPlan;
  readonly env: Readonly<Record<string, string>>;
}

/** One run of an app inside this Node process, with its own time, randomness, environment and connections. */
export class SimulatedProcess<T> extends Incarnation<T> implements ProcessContext {
  readonly timers: VirtualTimers;
  readonly work: RealWork;
  readonly state: ProcessState;
  private readonly sockets: RealSockets;
  private readonly keepers = new Set<object>();
  private readonly whilePaused: (() => void)[] = [];
  private phase: 'opening' | 'unfinished' | 'returned' | 'gone' = 'opening';
  private readonly startedAt = this.host.clock.now();
  private unseenSince: number | undefined;
  /** Set once a native client shows up. From then on this is the distance from real time. */
  private realTimeOffset: number | undefined;

  constructor(
    name: string,
    host: ProcessHost,
    private readonly program: Program<T>,
  ) {
    super(name, host);
    this.timers = new VirtualTimers(this);
    this.work = new RealWork(host.wake);
    this.sockets = new RealSockets(this, host.outsideIo);
    const env = () => ({ ...(this.listenerSet && program.client.settingsAt(this.listenerSet).env), ...program.env });
    this.state = new ProcessState(this, { ...program, env });
  }

  run(task: () => void): void {
    this.attempt(() => runAs(this, task));
  }

  soon(task: () => void): void {
    this.host.clock.processTimer(0, () => this.deliver(() => runAs(this, task)));
  }

  hold(name: string): () => void {
    return this.work.beginOwn(name);
  }

  get livesInRealTime(): boolean {
    return this.realTimeOffset !== undefined;
  }

  override get mayActInRealTime(): boolean {
    return super.mayActInRealTime || (this.isAlive && (this.isUnseen || this.sockets.count > 0 || !this.work.isIdle));
  }

  /** The threads of a native client outlive the process, unless it disconnected. */
  protected override get leavesThreadsBehind(): boolean {
    return this.livesInRealTime && this.ending?.code !== 0;
  }

  now(): number {
    return this.realTimeOffset === undefined ? this.host.clock.now() : Math.floor(realNow() + this.realTimeOffset);
  }

  uptimeMs(): number {
    return this.now() - this.startedAt;
  }

  after(delayMs: number, fire: () => void): Timer {
    if (!this.isAlive) return { cancel() {} };
    if (!this.livesInRealTime) return this.host.clock.processTimer(delayMs, fire);
    return this.host.clock.deadline({ kind: 'session', delayMs, owners: () => [this] }, fire);
  }

  deliver(task: () => void): void {
    if (!this.isAlive) return;
    if (this.isPaused || this.whilePaused.length > 0) this.whilePaused.push(task);
    else this.attempt(task);
  }

  setKeepsAlive(resource: object, keepsAlive: boolean): void {
    this.unseenSince = undefined;
    if (keepsAlive) this.keepers.add(resource);
    else if (this.keepers.delete(resource)) this.host.wake();
  }

  passPoint(name: string): Promise<void> {
    return new Promise((resolve) => {
      if (!this.isAlive) return;
      const visit = { name, process: this.name, owner: this };
      this.setKeepsAlive(visit, true);
      this.host.act(() => {
        this.host.record({ type: 'point', process: this.name, name });
        this.host.passPoint(visit, () =>
          this.deliver(() => {
            this.setKeepsAlive(visit, false);
            resolve();
          }),
        );
      });
    });
  }

  dial(socket: Socket, address: Address | undefined, options: object): boolean {
    if (!this.isAlive) {
      // Writes queue up behind a connection that never comes.
      Object.assign(socket, { connecting: true });
      return true;
    }
    const route = address && this.routeTo(socket, address, options);
    if (route === undefined) this.sockets.addClient(socket);
    else if ('accept' in route) connectInMemory(socket, route);
    else this.host.fail(route);
    return route !== undefined;
  }

  serve(server: Server): void {
    this.sockets.addServer(server);
  }

  /** Living processes may share a pool of real sockets, but not a connection to Kafka. */
  mayWrite(origin: Error, isExclusive = false): boolean {
    const writer = processContext();
    if (writer && !writer.isAlive) return false;
    if (!writer || writer === this || (this.isAlive && !isExclusive)) return this.isAlive;
    this.host.fail(foreignSocketError(writer.name, this, origin));
    return false;
  }

  noteTraffic(): void {
    this.timers.noteEvent();
    this.host.noteOutsideTraffic(this.name);
  }

  override expectVisitor(): void {
    this.sockets.expectVisitor();
  }

  runaway(origin: Error): void {
    this.host.fail(runawayError(this.name, origin));
    this.end({ change: 'crashed', code: null, reason: 'a runaway timer loop' });
  }

  terminate(): void {
    this.record('stopping');
    this.state.signals.raise('SIGTERM');
  }

  override dialledOverTcp(): void {
    if (this.livesInRealTime || !this.isAlive) return;
    this.realTimeOffset = this.now() - realNow();
    this.timers.rearmAll();
  }

  override holdMs(): number | undefined {
    if (this.livesInRealTime) return undefined;
    if (!this.isAlive) return this.work.holdMs();
    if (!this.listenerSet) return UNSEEN_WORK_MS;
    return this.work.holdMs() ?? (this.isPaused ? undefined : (this.sockets.holdMs() ?? this.unseenHoldMs()));
  }

  override paceMs(): number {
    return this.livesInRealTime || this.isPaused ? super.paceMs() : this.sockets.paceMs();
  }

  override reap(): boolean {
    if (this.phase === 'gone') return false;
    if (this.ending) {
      // What it began in the thread pool may still wake it, and must do so before the crash counts.
      if (this.holdMs() !== undefined) return false;
      this.phase = 'gone';
      this.work.abandon();
      this.gone.resolve(this.ending.code);
      return true;
    }
    if (this.phase !== 'returned' || this.isPaused || this.keepers.size > 0 || this.whilePaused.length > 0)
      return false;
    if (this.livesInRealTime ? this.listenerSet?.hasOpenConnections : !this.work.isIdle) return false;
    this.state.ranOutOfWork();
    return true;
  }

  describe(): string {
    if (this.phase === 'opening') return 'is starting';
    const details = [this.phase === 'unfinished' ? 'its function has not returned' : undefined];
    if (this.livesInRealTime) details.push('in real time');
    else details.push(...this.work.types.map((type) => `waiting for ${type}`));
    if (this.sockets.count > 0) details.push(`${this.sockets.count} other sockets open`);
    const known = details.filter((detail) => detail !== undefined);
    return known.length > 0 ? `is running (${known.join(', ')})` : 'is running';
  }

  protected begin(listenerSet: ListenerSet): void {
    this.phase = 'unfinished';
    const { host, program } = this;
    const { signals } = this.state;
    const { app } = program;
    const context = {
      brokers: listenerSet.addressesOf(program.client.listener),
      clientSettings: (options?: ClientOptions) =>
        outsideProcesses(() => (options ? host.planClient(options) : program.client).settingsAt(listenerSet)),
      get signal() {
        return signals.abortSignal;
      },
    };
    runAs(this, async () => (typeof app === 'function' ? app(context) : (app.load(this) as Promise<T>))).then(
      (value) => {
        if (this.isAlive) this.phase = 'returned';
        this.result.resolve(value);
        this.host.wake();
      },
      (error) => this.state.threw(error),
    );
  }

  protected halt(): void {
    this.timers.clearAll();
    this.sockets.closeAll();
    this.whilePaused.length = 0;
    for (const immediate of this.work.pendingImmediates()) realTimers.clearImmediate(immediate as NodeJS.Immediate);
  }

  /** What came due meanwhile is delivered one piece at a time, as the event loop would. */
  protected pauseChanged(): void {
    if (this.isPaused || this.whilePaused.length === 0) return;
    this.host.clock.processTimer(0, () => {
      const task = this.isPaused ? undefined : this.whilePaused.shift();
      if (task) this.attempt(task);
      this.pauseChanged();
    });
  }

  /** Undefined where the address is not the cluster's. */
  private routeTo(socket: Socket, address: Address, options: object): MemoryRoute | Error | undefined {
    const { listenerSet, host, work } = this;
    const isTls = 'encrypted' in socket;
    const routeWith = (accept: MemoryRoute['accept']) =>
      memoryRoute(this, socket, { address, accept, clock: host.clock });
    const service = !isTls && host.serviceAt(address);
    if (service) return routeWith((wire) => service(wire, this));
    const endpoint = listenerSet?.endpointAt(address) ?? host.endpointAt(address, this.program.client.listener);
    if (!listenerSet || !endpoint) return undefined;
    const route = routeWith((wire) => listenerSet.accept(endpoint, wire));
    const policy = listenerSet.tlsPolicyOf(endpoint.listener);
    if (!policy) return isTls ? tlsError(this.name, address, listenerSet.hasTls) : route;
    if (!isTls) return withoutHandshake(route, listenerSet, endpoint);
    return withHandshake(route, { socket: socket as TLSSocket, options, listenerSet, endpoint, policy, work });
  }

  private attempt(task: () => void): void {
    try {
      task();
    } catch (error) {
      runAs(this, () => this.state.signals.uncaught('uncaughtException', error));
    }
  }

  private get isUnseen(): boolean {
    return this.phase === 'unfinished' && this.keepers.size === 0;
  }

  private unseenHoldMs(): number | undefined {
    if (!this.isUnseen) return undefined;
    this.unseenSince ??= realNow();
    const remainingMs = this.unseenSince + UNSEEN_WORK_MS - realNow();
    return remainingMs > 0 ? remainingMs : undefined;
  }
}
