import type { Address } from '../../base/address.js';
import { KafkaDoubleError } from '../../base/errors.js';
import type { ProcessEvent } from '../../base/events/events.js';
import type { ApiName } from '../../kafka/protocol/apis.js';
import type { EventLabel } from '../events/event.js';
import { ClientView, type ProcessStatus } from './client-view.js';
import type { Ending } from './ending.js';
import type { ClusterAccess, ClusterClient, OpenAccess, ProcessHost } from './process-host.js';
import { StartUp } from './start-up.js';

export interface Start {
  readonly name: string;
  readonly host: ProcessHost;
  readonly openAccess: OpenAccess;
  /** The last start under this name. */
  readonly previous: StartUp | undefined;
  /** Set where it goes on with a start that has been recorded already. */
  readonly isHandedOver?: boolean;
}

/** A server of a process's that the test may call. */
export interface HttpServer {
  /** As the process knows it. */
  readonly port: number;
  readonly boundAt: Address;
  readonly isSecure: boolean;
}

interface Deferred<T> {
  readonly promise: Promise<T>;
  resolve(value: T): void;
  reject(error: unknown): void;
}

function deferred<T>(): Deferred<T> {
  let resolve!: (value: T) => void;
  let reject!: (error: unknown) => void;
  const promise = new Promise<T>((onValue, onError) => {
    resolve = onValue;
    reject = onError;
  });
  // Nobody has to ask how a process fared.
  promise.catch(() => {});
  return { promise, resolve, reject };
}

/** One start of a process, up to its end: what simulated and spawned ones have in common. */
export abstract class Incarnation<T = unknown> implements ClusterClient {
  readonly name: string;
  readonly startUp: StartUp;
  readonly started = deferred<void>();
  readonly result = deferred<T>();
  /** Resolves once it has ended and can cause nothing more. */
  readonly gone = deferred<number | null>();
  ending: Ending | undefined;
  isObserved = false;
  /** Set where a supervisor will start it again. */
  revival: Promise<void> | undefined;
  isPaused = false;
  /** Set once the test has stopped or crashed it, after which no supervisor starts it again. */
  isRetired = false;
  /** Set once the test, or a fault, has asked it to stop. */
  protected wasAskedToStop = false;
  protected readonly host: ProcessHost;
  protected access: ClusterAccess | undefined;
  protected readonly openAccess: OpenAccess;
  private readonly lifecycle: EventLabel;
  private readonly isHandedOver: boolean;

  constructor({ name, host, openAccess, previous, isHandedOver = false }: Start) {
    this.isHandedOver = isHandedOver;
    this.name = name;
    this.host = host;
    this.openAccess = openAccess;
    this.startUp = new StartUp(previous, host.movesOwnTime);
    this.lifecycle = { owner: name, kind: 'lifecycle' };
  }

  abstract readonly livesInRealTime: boolean;
  /** Whether it runs outside the simulation, so that the order and batching of its requests vary between runs. */
  abstract readonly hasOwnThreads: boolean;
  /** The end of what it wrote to stdout and stderr. */
  abstract readonly output: string;
  /** Absent where it cannot be known. */
  abstract readonly httpServers: readonly HttpServer[] | undefined;
  abstract readonly env: Readonly<Record<string, string | undefined>>;
  abstract describe(): string;
  protected abstract begin(access: ClusterAccess): void;
  protected abstract sendSigterm(): void;
  protected abstract halt(): void;
  protected abstract pauseChanged(): void;

  get isAlive(): boolean {
    return this.ending === undefined;
  }

  get presence(): ClusterClient['presence'] {
    if (!this.isAlive) return 'gone';
    return this.livesInRealTime && !this.isPaused ? 'connected' : 'simulated';
  }

  get status(): ProcessStatus {
    if (!this.ending) return this.isPaused ? 'halted' : 'running';
    return this.ending.change === 'crashed' || this.wasAskedToStop ? 'halted' : 'ended';
  }

  /** Whether something outside the simulation may set it to work at any moment. */
  get mayBeWoken(): boolean {
    return false;
  }

  /** False where it is known that SIGTERM would end it at once. */
  get mayHandleSigterm(): boolean {
    return true;
  }

  get canPause(): boolean {
    return true;
  }

  protected get leavesThreadsBehind(): boolean {
    return false;
  }

  dialledOverTcp(): void {}

  lengthOfPoll(delayMs: number): number {
    return delayMs;
  }

  /** Notices that it has exited, or is gone, where no event tells. True if that is news. */
  reap(): boolean {
    return false;
  }

  requested(api: ApiName): void {
    this.startUp.requested(api);
  }

  /** Schedules an event of its own for this same instant. */
  atOnce(fire: () => void): void {
    this.host.clock.schedule(this.lifecycle, 0, fire);
  }

  launch(): void {
    const release = this.host.holds.acquire({ owner: { name: this.name }, kind: 'load', name: 'its ports to open' });
    const view = new ClientView(this);
    void this.gone.promise.then(() => view.detach());
    this.prepare(view).then(
      (access) => {
        this.access = access;
        if (this.isAlive) this.atOnce(() => this.start(access));
        else access.release({ keepPorts: false });
        release();
      },
      (error) => {
        release();
        this.end({ change: 'threw', code: 1, error, reason: String(error) });
      },
    );
  }

  terminate(): void {
    this.wasAskedToStop = true;
    this.record('stopping');
    this.sendSigterm();
  }

  setPaused(paused: boolean): void {
    if (paused === this.isPaused) return;
    this.isPaused = paused;
    this.record(paused ? 'paused' : 'resumed');
    this.pauseChanged();
    this.access?.resume();
  }

  crash(): void {
    this.end({ change: 'crashed', code: null });
  }

  /** Ends without a trace, since another goes on in its place. */
  handOver(): void {
    this.revival = Promise.resolve();
    this.end({ change: 'exited', code: null }, false);
  }

  end(ending: Ending, isRecorded = true): void {
    if (!this.isAlive) return;
    this.ending = ending;
    this.isPaused = false;
    if (isRecorded) this.record(ending.change, ending.reason);
    this.startUp.end();
    this.halt();
    // After the writes that it has queued.
    this.host.clock.defer(() => this.access?.release({ keepPorts: this.leavesThreadsBehind }));
    this.started.resolve();
    const verb = ending.change === 'crashed' ? 'crashed' : 'ended';
    this.result.reject(
      ending.change === 'threw' ? ending.error : new KafkaDoubleError(`${this.name} ${verb} before it had a result`),
    );
  }

  /** Sets up what it needs before it can begin. */
  protected prepare(view: ClusterClient): Promise<ClusterAccess> {
    return this.openAccess(view);
  }

  /** For one that lives in real time, of which nothing else shows that it is still starting. */
  protected holdUntilAtWork(): void {
    const isPaused = () => this.isPaused;
    this.startUp.hold(this.host.holds, {
      name: this.name,
      get isDetached() {
        return isPaused();
      },
    });
  }

  private record(change: ProcessEvent['change'], reason?: string): void {
    this.host.record({ type: 'process', process: this.name, change, ...(reason === undefined ? {} : { reason }) });
  }

  private start(access: ClusterAccess): void {
    if (!this.isAlive) return;
    if (!this.isHandedOver) this.record('started');
    this.begin(access);
    this.started.resolve();
  }
}
