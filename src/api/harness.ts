import { randomUUID } from 'node:crypto';
import { KafkaDoubleError } from '../base/errors.js';
import { Random } from '../base/random.js';
import { History } from '../history/history.js';
import { tapInto } from '../intercept/calls/tap.js';
import { createInterceptors } from '../intercept/interceptors.js';
import type { ListenerSet } from '../intercept/kafka/listener-set.js';
import { Network } from '../intercept/kafka/network.js';
import type { Service } from '../sim/net/service.js';
import { SpawnedProcess } from '../sim/processes/spawned-process.js';
import { createSimulation, type Simulation } from '../sim/simulation.js';
import { followedTime, manualTime, realTime, type TimeSource } from '../sim/time/time-source.js';
import { ClusterStoppedError } from '../sim/waits/cluster-waits.js';
import { doubleTarget } from '../targets/double/double-target.js';
import type { Machines } from '../targets/machines.js';
import type { Target } from '../targets/target.js';
import { Activity } from './activity.js';
import { createKafka } from './create-kafka.js';
import { Disturbances } from './disturbances.js';
import { addOutput } from './evidence/evidence.js';
import { GroupDefaults } from './group-defaults.js';
import { createContext } from './handles/context.js';
import { createHandles, type Handles } from './handles/handles.js';
import { ReaderWatcher } from './handles/traffic/reader-watcher.js';
import type { Hooks } from './hooks.js';
import { createCalls } from './hosts/calls.js';
import { planAccess } from './hosts/cluster-access.js';
import { createFaultControl } from './hosts/fault-control.js';
import { createRegistryHost } from './hosts/registry-host.js';
import { createRuleHost } from './hosts/rule-host.js';
import { InputFaults } from './input-faults.js';
import type { Kafka } from './kafka.js';
import { LateWrites } from './late-writes.js';
import { type Complaint, Lifecycle } from './lifecycle.js';
import { OwnCalls } from './own-calls.js';
import { ProvidedServers } from './provided-servers.js';
import { provision } from './provision.js';
import type { Runtime } from './runtime.js';
import { schemaRegistries } from './schema-registries.js';
import type { Settings } from './settings.js';
import type { ClusterNames, ClusterStatus, FaultControl } from './views.js';

/** A running cluster: the test's object, and a narrow view for each other user. */
export interface StartedCluster {
  readonly kafka: Kafka;
  readonly faultControl: FaultControl;
  readonly status: ClusterStatus;
  readonly names: ClusterNames;
  isRunning(): boolean;
  /** For a runner whose own timeout has run out. */
  describeActivity(): string;
  /** What its processes printed. */
  describeOutput(): string;
  /** Stops without complaints, for a test that has already failed. */
  abandon(): Promise<void>;
}

/** The composition root: the only place that knows all the parts of one cluster. */
export async function startHarness(
  settings: Settings,
  realTarget: Target | undefined,
  hooks: Hooks,
): Promise<StartedCluster> {
  const random = new Random(settings.seed);
  const lifecycle = new Lifecycle(hooks, { abortWaits: (error) => driver.demands.abortAll(error), tearDown });
  const { verdict, fail } = lifecycle;
  // Both are asked for while the cluster starts, before they exist.
  let startedTarget: Target | undefined;
  let mainListeners: ListenerSet | undefined;

  const { brokerIds } = realTarget ?? settings.blueprint;
  const services = new Map<number, Service>();
  const { driver, history, progress, processes, waits, outsideTalkers }: Simulation = createSimulation({
    random,
    fail,
    failByBug,
    time: timeSourceFor(settings),
    chooser: hooks.chooser,
    idSeed: hooks.idSeed ?? randomUUID(),
    isRealKafka: realTarget !== undefined,
    tap: tapInto(() => gateway),
    hasCalls: () => gateway.hasCalls,
    createHistory: (now) => new History(now, settings.historyLimit),
    planAccess: (options) => planAccess({ settings, network, brokerIds, services, listeners, act }, options),
    passPoint: (point, proceed) => points.passCrashPoint(point, proceed),
    isDoneWithRecords: (process) => readers.isDoneWithRecords(process),
    wasGivenRecords: (process) => readers.wasGivenRecords(process),
    hasCommittedAll: (process) => readers.hasCommittedAll(process),
    hasPlainClients: () => mainListeners?.hasOpenConnections === true,
    onOutsideTraffic: () => lateWrites.simulatedMayAct(),
    isHolding: () => rules.isHolding(),
    describeActivity: () => activity.describe(),
    assertRunning() {
      verdict.throwIfFailed();
      lifecycle.assertNotStopped();
    },
  });
  const { clock, holds, act } = driver;
  const now = () => clock.now();
  const activity = new Activity(history, processes, holds);
  const readers = new ReaderWatcher(history);
  const lateWrites = new LateWrites(history, (topic) => readers.isRead(topic));
  const disturbances = new Disturbances(history);

  const ruleHost = createRuleHost({ driver, history, lifecycle, brokerIds }, () => ({
    target,
    processes,
    handles,
    waits,
  }));
  const {
    pipeline,
    rules,
    ruleMethods,
    kafka: adapter,
    points,
  } = createInterceptors(ruleHost, (process) => gateway.isCalling(process));
  const servers = new ProvidedServers(clock, lifecycle);
  const { gateway, spies } = createCalls({ driver, history, progress, pipeline, provided: servers.byAddress, fail });
  const target: Target = realTarget ? reportingUnsupported(realTarget, lifecycle) : startDouble();
  startedTarget = target;
  const network = new Network({ backend: target, adapter, traffic: history.traffic, act, fail }, settings.layout);

  const calls = new OwnCalls(
    target,
    driver,
    history,
    (id) => listeners().addressOf(id),
    () => lateWrites.testActed(),
  );
  const runtime: Runtime = {
    random: random.fork('harness'),
    disturbances,
    target,
    history,
    waits,
    holds,
    readers,
    paces: progress.paces,
    lateWrites,
    inputFaults: new InputFaults(),
    mismatch: undefined,
    isTimeSimulated: clock.skips,
    now,
    lastChange: () => progress.lastChange,
    runningProcesses: () => processes.running,
    isChild: (process) => processes.latest(process) instanceof SpawnedProcess,
    pendingTimers: () => processes.pendingTimers(),
    describeActivity: () => activity.describe(),
    describePast: () => activity.describePast(),
    assertNotStopped: () => lifecycle.assertNotStopped(),
    call: (brokerId, api, draft, version) => calls.call(brokerId, api, draft, version),
    addressOf: (brokerId) => String(listeners().addresses[target.brokerIds.indexOf(brokerId)]),
    setClientIsolation: (brokerId, isolated) => act(() => network.setIsolated(brokerId, isolated)),
    isHolding: () => rules.isHolding(),
    isCalling: () => gateway.isCalling(),
    watchSpy: (spy) => spies.watch(spy),
    trackMatcher: (matcher, run) => verdict.trackMatcher(matcher, run),
  };
  const context = createContext(runtime);
  const handles: Handles = createHandles(context);

  try {
    mainListeners = await network.openListeners(undefined);
    await provision(settings, runtime, calls, handles);
  } catch (error) {
    await lifecycle.shutDown();
    throw error;
  }

  const { schemaRegistry, registries } = schemaRegistries(
    createRegistryHost({ driver, processes, pipeline, rules, services }),
    lifecycle,
  );
  const kafkaParts = {
    settings,
    handles,
    history,
    processes,
    waits,
    lifecycle,
    ruleMethods,
    schemaRegistry,
    servers,
    lateWrites,
    now,
  };
  const controlParts = { effects: ruleHost, handles, outsideTalkers, context, pipeline, gateway, processes };
  return {
    kafka: createKafka({ ...kafkaParts, listeners: mainListeners }),
    faultControl: createFaultControl({ ...controlParts, servers, registries, holds, demands: driver.demands }),
    status: {
      history,
      brokerIds,
      isTimeSimulated: clock.skips,
      security: settings.blueprint.security,
      listeners: settings.layout.listeners.map((one) => ({ name: one.name, addresses: listeners().addressesOf(one) })),
      isBrokerRunning: (id) => target.accepts(id),
    },
    names: { brokerIds, identify: ruleHost.identify, hasProcess: (name) => processes.named(name) !== undefined },
    isRunning: () => lifecycle.isRunning,
    describeActivity: () => [...verdict.describePendingMatchers(), activity.describe()].join('\n\n'),
    describeOutput,
    abandon: async () => void (await lifecycle.shutDown()),
  };

  /** Those for clients that belong to no process. */
  function listeners(): ListenerSet {
    if (!mainListeners) throw new KafkaDoubleError('The cluster is not listening yet.');
    return mainListeners;
  }

  function describeOutput(): string {
    return processes.describeOutput().join('\n\n');
  }

  function startDouble(): Target {
    const emit = history.record.bind(history);
    const environment = { clock, random: random.fork('cluster'), steps: points, owners: new Map(), emit };
    const groupDefaults = new GroupDefaults(history).of;
    return doubleTarget(settings.blueprint, { ...environment, groupDefaults }, () => act(() => {}));
  }

  /** Work that threw may have owed an answer to any request in the cluster, so none is left waiting. */
  function failByBug(error: unknown): void {
    fail(error);
    startedTarget?.cutWaiting?.(`a bug in kafka-double: ${error}`);
  }

  async function tearDown(): Promise<Complaint> {
    const errors = [...processes.unobservedErrors().map(({ error }) => error), ...lateWrites.errors()];
    const complaint = verdict.conclude(errors, hooks.allowsUnusedRules ? [] : rules.complaints());
    if (complaint) addOutput(complaint.error, describeOutput());
    driver.demands.abortAll(
      new ClusterStoppedError('The cluster stopped while time was passing. Is an "await" missing?'),
    );
    gateway.close();
    await processes.close();
    spies.close();
    await servers.release();
    lifecycle.closeServers();
    act(() => {
      network.close();
      calls.close();
    });
    driver.stop();
    await target.stop();
    return complaint;
  }
}

function reportingUnsupported(target: Target, { rethrow }: Lifecycle): Target {
  const machines = new Proxy(target.machines, {
    get:
      (original, key: keyof Machines) =>
      (...args: unknown[]) =>
        (async () => Reflect.apply(original[key], original, args))().catch(rethrow),
  });
  return { ...target, machines };
}

function timeSourceFor({ target, clock, now }: Settings): TimeSource {
  if (target !== 'double' || clock === 'real') return realTime(now);
  return clock === 'manual' ? manualTime(now ?? Date.now()) : followedTime(clock);
}
