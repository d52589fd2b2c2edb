import { randomUUID } from 'node:crypto';
import { KafkaDoubleError, UnsupportedOnTargetError } from '../base/errors.js';
import { Random } from '../base/random.js';
import { History } from '../history/history.js';
import type { ListenerSet } from '../intercept/kafka/listener-set.js';
import { Network } from '../intercept/kafka/network.js';
import type { Stage } from '../intercept/kafka/stage.js';
import type { FaultHost } from '../intercept/rules/fault-host.js';
import { FaultStage } from '../intercept/rules/fault-stage.js';
import type { Service } from '../sim/net/service.js';
import { ProcessTable } from '../sim/processes/process-table.js';
import { Driver } from '../sim/time/driver.js';
import { followedTime, manualTime, realTime, type TimeSource } from '../sim/time/time-source.js';
import { ClusterStoppedError, ClusterWaits } from '../sim/waits/cluster-waits.js';
import { Progress } from '../sim/waits/progress.js';
import { doubleTarget } from '../targets/double/double-target.js';
import type { Machines } from '../targets/machines.js';
import type { Target } from '../targets/target.js';
import { Activity } from './activity.js';
import { Disturbances } from './disturbances.js';
import { createHandles, type Handles } from './handles/handles.js';
import { createFaultHost } from './hosts/fault-host.js';
import { createProcessHost } from './hosts/process-host.js';
import { OwnCalls } from './own-calls.js';
import type { Runtime } from './runtime.js';
import type { Settings } from './settings.js';
import { Verdict } from './verdict.js';

export type Gate = Pick<FaultStage, 'handle' | 'point'>;

export interface Hooks {
  /** Called before an `UnsupportedOnTargetError` is thrown, so that a runner can skip the test. */
  onUnsupported?(error: UnsupportedOnTargetError): void;
  /** Set where something other than the test disturbs the run, and may keep a rule from ever matching. */
  readonly allowsUnusedRules?: boolean;
  /** Takes what would fail a test, for a cluster that no test is waiting on. Later waits then work as before. */
  onFailure?(error: unknown): void;
  /** What the random ids of processes are drawn from, for a run that must repeat them. */
  readonly idSeed?: string;
  /** Stands between the harness and a real cluster. */
  adaptRealTarget?(target: Target): Target;
}

/** One cluster with all that surrounds it in a test, wired together. */
export class TestBed {
  readonly target: Target;
  readonly network: Network;
  readonly driver: Driver;
  readonly progress: Progress;
  readonly history: History;
  readonly disturbances: Disturbances;
  readonly faults: FaultStage;
  readonly faultHost: FaultHost;
  readonly processes: ProcessTable;
  readonly waits: ClusterWaits;
  readonly calls: OwnCalls;
  readonly runtime: Runtime;
  readonly handles: Handles;
  /** The simulated processes that have talked to a server outside the cluster. */
  readonly outsideTalkers = new Set<string>();
  /** By their port on loopback. */
  readonly services = new Map<number, Service>();
  /** What to close once the processes have ended. */
  readonly closers: (() => void)[] = [];
  /** What every request and crash point passes first: the rules, unless something has been put in front of them. */
  gate: Gate;
  private readonly activity: Activity;
  private readonly verdict = new Verdict();
  private listenerSet: ListenerSet | undefined;
  private stopping: Promise<{ error: unknown } | undefined> | undefined;

  constructor(
    readonly settings: Settings,
    realTarget: Target | undefined,
    private readonly hooks: Hooks,
  ) {
    const random = new Random(settings.seed);
    const workload = {
      holdMs: () => this.processes.holdMs(),
      paceMs: () => this.processes.paceMs(),
      reap: () => this.processes.reap(),
      lastRealTimeActionAt: () => (this.hasRealTimeActors() ? this.progress.lastRealTimeAt : Number.NEGATIVE_INFINITY),
    };
    this.driver = new Driver(timeSourceFor(settings), workload, this.failByBug);
    const { clock, act } = this.driver;
    this.history = new History(() => clock.now(), settings.historyLimit);
    this.progress = new Progress(this.history, () => clock.now());
    this.disturbances = new Disturbances(this.history);
    this.faultHost = createFaultHost(this, (realTarget ?? settings.blueprint).brokerIds);
    this.faults = new FaultStage(this.faultHost);
    this.gate = this.faults;
    const stage: Stage = { handle: (link, request, passage) => this.gate.handle(link, request, passage) };
    this.target = realTarget ? this.reportingUnsupported(realTarget) : this.startDouble(random.fork('cluster'));
    this.network = new Network({ backend: this.target, stage, traffic: this.history.traffic, act }, settings.layout);
    this.processes = new ProcessTable(createProcessHost(this, settings, random, hooks.idSeed ?? randomUUID()));
    this.activity = new Activity(this.history, this.processes);
    this.waits = this.createWaits();
    this.calls = new OwnCalls(this.target, this.driver, this.history, (id) => this.main.addressOf(id));
    this.runtime = this.createRuntime(random.fork('harness'));
    this.handles = createHandles(this.runtime);
  }

  /** The listener set for clients that belong to no process. */
  get main(): ListenerSet {
    if (!this.listenerSet) throw new KafkaDoubleError('The cluster is not listening yet.');
    return this.listenerSet;
  }

  get isRunning(): boolean {
    return this.stopping === undefined;
  }

  async listen(): Promise<void> {
    this.listenerSet = await this.network.openListeners(undefined);
  }

  /** For a runner whose own timeout has struck. */
  describeActivity(): string {
    return [...this.verdict.describePendingMatchers(), this.activity.describe()].join('\n\n');
  }

  /** Ends everything, once. Resolves to what should fail the test. */
  shutDown(): Promise<{ error: unknown } | undefined> {
    this.stopping ??= this.tearDown();
    return this.stopping;
  }

  private async tearDown(): Promise<{ error: unknown } | undefined> {
    const appErrors = this.processes.unobservedErrors().map(({ error }) => error);
    const complaint = this.verdict.conclude(appErrors, this.hooks.allowsUnusedRules ? [] : this.faults.complaints());
    for (const demand of [...this.driver.demands]) {
      demand.abort(new ClusterStoppedError('The cluster stopped while time was passing. Is an "await" missing?'));
    }
    await this.processes.close();
    for (const close of this.closers) close();
    this.driver.act(() => {
      this.network.close();
      this.calls.close();
    });
    this.driver.stop();
    await this.target.stop();
    return complaint;
  }

  /** Fails the test: every wait, and `stop()`. */
  readonly fail = (error: unknown): void => {
    if (this.hooks.onFailure) this.hooks.onFailure(error);
    else this.verdict.fail(error);
    this.driver.abortAll(error);
  };

  /** Work that threw may have owed an answer to any request in the cluster, so none is left waiting. */
  private readonly failByBug = (error: unknown): void => {
    this.fail(error);
    // There is no target yet while the cluster starts.
    this.target?.cutWaiting?.(`a bug in kafka-double: ${error}`);
  };

  /** Throws an error, after telling the runner where it is one that should skip the test. */
  readonly rethrow = (error: unknown): never => {
    if (error instanceof UnsupportedOnTargetError) this.hooks.onUnsupported?.(error);
    throw error;
  };

  private startDouble(random: Random): Target {
    const { clock, act } = this.driver;
    const emit = this.history.record.bind(this.history);
    const environment = { clock, random, steps: this.faults, owners: new Map(), emit };
    return doubleTarget(this.settings.blueprint, environment, () => act(() => {}));
  }

  private reportingUnsupported(target: Target): Target {
    const machines = new Proxy(target.machines, {
      get:
        (original, key: keyof Machines) =>
        (...args: unknown[]) =>
          (async () => Reflect.apply(original[key], original, args))().catch(this.rethrow),
    });
    return { ...target, machines };
  }

  assertNotStopped(): void {
    if (this.stopping) throw new KafkaDoubleError('The cluster has stopped.');
  }

  private hasRealTimeActors(): boolean {
    return this.processes.mayActInRealTime || this.listenerSet?.hasOpenConnections === true;
  }

  private createWaits(): ClusterWaits {
    return new ClusterWaits({
      driver: this.driver,
      progress: this.progress,
      isRealKafka: this.target.kind !== 'double',
      hasRealTimeActors: () => this.hasRealTimeActors(),
      hasProcesses: () => this.processes.hasAny,
      isHolding: () => this.faults.isHolding(),
      describeActivity: () => this.activity.describe(),
      assertRunning: () => {
        this.verdict.throwIfFailed();
        this.assertNotStopped();
      },
    });
  }

  private createRuntime(random: Random): Runtime {
    return {
      random,
      disturbances: this.disturbances,
      target: this.target,
      history: this.history,
      waits: this.waits,
      now: () => this.driver.clock.now(),
      assertNotStopped: () => this.assertNotStopped(),
      call: (brokerId, api, draft, version) => this.calls.call(brokerId, api, draft, version),
      addressOf: (brokerId) => String(this.main.addresses[this.target.brokerIds.indexOf(brokerId)]),
      setClientIsolation: (brokerId, isolated) => this.driver.act(() => this.network.setIsolated(brokerId, isolated)),
      isHolding: () => this.faults.isHolding(),
      trackMatcher: (matcher, run) => this.verdict.trackMatcher(matcher, run),
    };
  }
}

function timeSourceFor({ target, clock, now }: Settings): TimeSource {
  if (target !== 'double' || clock === 'real') return realTime(now);
  return clock === 'manual' ? manualTime(now ?? Date.now()) : followedTime(clock);
}
