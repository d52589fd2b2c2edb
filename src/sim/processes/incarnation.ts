import { KafkaDoubleError } from '../../base/errors.js';
import type { ProcessEvent } from '../../base/events/events.js';
import type { ListenerOwner, ListenerSet } from '../../intercept/kafka/listener-set.js';
import type { ApiName } from '../../kafka/protocol/apis.js';
import { realNow } from '../time/real-time.js';
import type { ProcessHost } from './process-host.js';

/** A process that lives in real time gets this long to come back, before the session of its last run is skipped. */
const WARM_UP_MS = 3000;
const WARM_UP_API = /^(ApiVersions|Metadata|FindCoordinator|InitProducerId)$|Sasl|Telemetry/;

export interface Ending {
  readonly change: Extract<ProcessEvent['change'], 'crashed' | 'threw' | 'exited'>;
  readonly code: number | null;
  readonly reason?: string;
  /** What the test must hear of, unless it asks. */
  readonly error?: unknown;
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

/** One run of a process, from its start to its end: what simulated and spawned ones have in common. */
export abstract class Incarnation<T = unknown> implements ListenerOwner {
  readonly started = deferred<void>();
  readonly result = deferred<T>();
  /** Resolves once it has ended and can cause nothing more. */
  readonly gone = deferred<number | null>();
  ending: Ending | undefined;
  isObserved = false;
  /** Set where a supervisor will start it again. */
  revival: Promise<void> | undefined;
  isPaused = false;
  private readonly launchedAt = realNow();
  private isAtWork = false;
  protected listenerSet: ListenerSet | undefined;

  constructor(
    readonly name: string,
    protected readonly host: ProcessHost,
  ) {}

  abstract readonly livesInRealTime: boolean;
  /** As SIGTERM. */
  abstract terminate(): void;
  abstract describe(): string;
  protected abstract begin(listenerSet: ListenerSet): void;
  protected abstract halt(): void;
  protected abstract pauseChanged(): void;

  get isAlive(): boolean {
    return this.ending === undefined;
  }

  get presence(): ListenerOwner['presence'] {
    if (!this.isAlive) return 'gone';
    return this.livesInRealTime && !this.isPaused ? 'connected' : 'simulated';
  }

  /** Whether it may do something that no timer of the cluster foretells. */
  get mayActInRealTime(): boolean {
    return this.presence === 'connected';
  }

  protected get leavesThreadsBehind(): boolean {
    return false;
  }

  dialledOverTcp(): void {}

  /** For how much real time the clock must stand still for it. 0 asks for one turn of the event loop. */
  holdMs(): number | undefined {
    return undefined;
  }

  /** Notices that it has exited, or is gone, where no event tells. True if that is news. */
  reap(): boolean {
    return false;
  }

  /** For how much real time the clock must go no faster than real time. */
  paceMs(): number {
    const isWarmingUp = this.presence === 'connected' && !this.isAtWork;
    return isWarmingUp ? Math.max(0, this.launchedAt + WARM_UP_MS - realNow()) : 0;
  }

  requested(api: ApiName): void {
    this.isAtWork ||= !WARM_UP_API.test(api);
  }

  /** The test is waiting for something outside the cluster, which may be a request to this process. */
  expectVisitor(): void {}

  launch(): void {
    this.host.network.openListeners(this).then(
      (listenerSet) => {
        this.listenerSet = listenerSet;
        if (this.isAlive) this.host.clock.processTimer(0, () => this.start(listenerSet));
        else listenerSet.release({ keepPorts: false });
        this.host.wake();
      },
      (error) => this.end({ change: 'threw', code: 1, error, reason: String(error) }),
    );
  }

  setPaused(paused: boolean): void {
    if (paused === this.isPaused) return;
    this.isPaused = paused;
    this.record(paused ? 'paused' : 'resumed');
    this.pauseChanged();
    this.listenerSet?.resume();
  }

  crash(): void {
    this.end({ change: 'crashed', code: null });
  }

  end(ending: Ending): void {
    if (!this.isAlive) return;
    this.ending = ending;
    this.isPaused = false;
    this.record(ending.change, ending.reason);
    this.halt();
    // After the writes that it has queued.
    this.host.clock.defer(() => this.listenerSet?.release({ keepPorts: this.leavesThreadsBehind }));
    this.started.resolve();
    const verb = ending.change === 'crashed' ? 'crashed' : 'ended';
    this.result.reject(
      ending.change === 'threw' ? ending.error : new KafkaDoubleError(`${this.name} ${verb} before it had a result`),
    );
  }

  protected record(change: ProcessEvent['change'], reason?: string): void {
    this.host.record({ type: 'process', process: this.name, change, ...(reason === undefined ? {} : { reason }) });
  }

  private start(listenerSet: ListenerSet): void {
    if (!this.isAlive) return;
    this.record('started');
    this.begin(listenerSet);
    this.started.resolve();
  }
}
