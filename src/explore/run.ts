import { addOutput } from '../api/evidence/evidence.js';
import { StuckConsumerError, UnreadInputError } from '../api/handles/quiescence/catch-up.js';
import type { Stall } from '../api/handles/quiescence/liveness.js';
import type { KafkaOptions } from '../api/kafka.js';
import type { Mismatch } from '../api/runtime.js';
import { type StartedCluster, startCluster } from '../api/start-kafka.js';
import { UnsupportedOnTargetError } from '../base/errors.js';
import { firewall } from '../sim/net/firewall.js';
import { traceCallSites } from '../sim/node/call-sites.js';
import { realNow } from '../sim/time/real-time.js';
import { EffectsError } from './effects/differences.js';
import type { Observation } from './effects/effect.js';
import { Oracle, type OracleRequest } from './effects/oracle.js';
import { FaultInjector } from './faults/injector.js';
import { awaitPoints, awaitRecovery, type Recovery, stalledError, unstarted } from './faults/recovery.js';
import { CrashLoopError } from './faults/supervisor.js';
import type { Evidence } from './findings/trace.js';
import type { SeenPoint } from './points/step.js';
import { type Prerequisites, PrerequisiteWatcher } from './prerequisites.js';
import type { Schedule } from './schedule.js';
import { type Exemption, freshIdSeed } from './token.js';
import type { Scenario } from './types.js';

/** What a cluster is given so that followers can lag, where the test has left that open. */
const THREE_REPLICAS = { 'default.replication.factor': 3 };

/** How much later each variation starts: in another hour, and on another day. */
const LATER_MS = [0, 3_667_123, 90_809_456];

/** One run to make. It is plain data, as is what comes of it, so that a worker can make it. */
export interface RunRequest {
  readonly schedule: Schedule;
  /** Absent where they are not known. No process is then started again after it has exited with 0. */
  readonly exemptions: readonly Exemption[] | undefined;
  readonly idSeed?: string | undefined;
  /** Set where further faults may be planned at its points. */
  readonly keepsPoints?: boolean;
  /** Set where it is asked for before its turn, so that any other run goes first. */
  readonly isAhead?: boolean;
  /** Set where it is made on the double, whatever the target. */
  readonly isOnDouble?: boolean;
  /** Set where its points are known to come, so that they are worth a wait in real time. */
  readonly isReplay?: boolean;
  readonly hasCallSites?: boolean;
  readonly hasInputPoints?: boolean;
  readonly oracle?: OracleRequest;
  readonly prerequisites?: Prerequisites | undefined;
  readonly findsPrerequisites?: boolean;
}

export interface RunFailure {
  readonly error: unknown;
  readonly timeline: string;
  readonly html: string | (() => string);
  readonly mismatch: Mismatch | undefined;
  readonly stall: Stall | undefined;
  /** The process that is in a crash loop. */
  readonly looping: string | undefined;
}

/** What came of running a scenario once. */
export interface Run {
  readonly schedule: Schedule;
  /** What its processes' random ids were drawn from. */
  readonly idSeed: string;
  /** Those after its last fault. */
  readonly points: readonly SeenPoint[];
  readonly missed: Schedule;
  readonly evidence: Evidence;
  readonly failure: RunFailure | undefined;
  /** The jobs and consumers that had stopped by its end, or had nothing to read. */
  readonly stopped: readonly Exemption[];
  /** Why the same schedule might go another way next time. */
  readonly chance: string | undefined;
  /** False where something ran whose calls or ports may have gone unseen. */
  readonly isAllSeen: boolean;
  /** A write that was no point, since it was taken for a poll. */
  readonly unexplored: string | undefined;
  /** The servers that processes called, but for those that the cluster provides. */
  readonly endpoints: readonly string[];
  /** Set where it passed, and its effects are being learnt. */
  readonly observation: Observation | undefined;
  /** Set where it was asked to find them. */
  readonly lacking?: Prerequisites | undefined;
}

/** What ends a run early, and is told which cluster is running. */
export interface RunContext {
  readonly ended: AbortSignal;
  cluster: Pick<StartedCluster, 'kafka' | 'describeActivity'> | undefined;
}

export function canAddFollowers({ brokers, racks, advertise, port, security }: KafkaOptions): boolean {
  return [brokers, racks, advertise, port, security?.listeners].every((option) => option === undefined);
}

export async function runOnce(
  scenario: Scenario,
  options: KafkaOptions,
  request: RunRequest,
  context: RunContext,
): Promise<Run> {
  const { schedule, idSeed = freshIdSeed(), hasCallSites } = request;
  const signal = context.ended;
  signal.throwIfAborted();
  const addsFollowers = schedule.some(({ variant }) => variant === 'lagging') && canAddFollowers(options);
  const wanted = canAddFollowers(options) ? request.prerequisites?.brokers : undefined;
  const grown = addsFollowers
    ? { brokers: Math.max(3, wanted ?? 0), config: { ...THREE_REPLICAS, ...options.config } }
    : { ...(wanted && { brokers: wanted }) };
  const needed = request.prerequisites?.topics.map((name) => [name, {}]);
  const topics = needed && { topics: { ...options.topics, ...Object.fromEntries(needed) } };
  const own: KafkaOptions = request.isOnDouble
    ? { ...options, target: 'double', clock: 'manual', now: Math.round(realNow()) }
    : options;
  const cluster = await startCluster(
    { ...varied(own, request.oracle?.variation), ...grown, ...topics },
    { allowsUnusedRules: schedule.length > 0, idSeed },
  );
  context.cluster = cluster;
  const endTracing = hasCallSites ? traceCallSites() : undefined;
  const run = await runOn(cluster, scenario, request, signal).finally(endTracing);
  signal.throwIfAborted();
  if (run.failure?.error instanceof UnsupportedOnTargetError) throw run.failure.error;
  return { ...run, schedule, idSeed };
}

function varied(options: KafkaOptions, variation: number | undefined): KafkaOptions {
  if (!variation) return options;
  const { seed = 0, now } = options;
  return {
    ...options,
    seed: seed ^ variation,
    ...(now !== undefined && { now: Number(now) + Number(LATER_MS[variation]) }),
  };
}

async function runOn(cluster: StartedCluster, scenario: Scenario, request: RunRequest, signal: AbortSignal) {
  const { kafka, faultControl: control, abandon } = cluster;
  const { runtime } = control;
  const { schedule, exemptions, hasCallSites = false, hasInputPoints = false } = request;
  const isExempt = (process: string, group?: string) =>
    exemptions?.some((one) => one.process === process && (one.group ?? group) === group);
  const isJob = (process: string) => isExempt(process) ?? true;
  const injector = new FaultInjector(control, { schedule, hasCallSites, hasInputPoints, isJob });
  const recovery: Recovery = {
    control,
    liveness: control.watchLiveness(),
    calmSince: () => injector.calmSince,
    counts: ({ process, group }) => !isExempt(process, group),
  };
  control.intercept(injector);
  const isSlow = () => !runtime.isTimeSimulated || injector.trace.hasSeenRealTime || runtime.holds.keepsRealSpeed();
  const oracle = request.oracle && new Oracle(kafka, control, request.oracle, isSlow);
  const watcher = request.findsPrerequisites ? new PrerequisiteWatcher(runtime) : undefined;
  const abort = () => {
    injector.stop();
    control.effects.fail(signal.reason);
    // The scenario may never return, and its ports would keep the runner alive. The abort's reason is the error to tell.
    abandon().catch(() => {});
  };
  signal.addEventListener('abort', abort);
  const stopped: Exemption[] = [];
  runtime.history.onRecord((event) => {
    const start = event.type === 'process' && event.change === 'exited' && control.latestStart(event.process);
    if (start && start.ending?.code === 0 && start.status === 'ended') stopped.push({ process: start.name });
  });
  let failure: RunFailure | undefined;
  let stall: Stall | undefined;
  let observation: Observation | undefined;
  try {
    signal.throwIfAborted();
    // A new Kafka has no coordinator until it is asked for one, and an app's retries would shift the points of a token.
    if (['jvm', 'container'].includes(runtime.target.kind)) await control.awaitCoordinator();
    for (const { group, topic } of request.prerequisites?.offsets ?? [])
      await kafka.group(group).setOffsets({ [topic]: 'earliest' });
    await scenario(kafka);
    if (oracle) await control.awaitQuiescence();
    if (oracle && request.isReplay && isSlow()) await awaitPoints(control, () => injector.missed.length === 0);
    injector.stopInjecting();
    const wasDisturbed = injector.trace.struck.length > 0;
    const stalls = cluster.isRunning() ? await awaitRecovery(recovery, wasDisturbed) : [];
    stall = wasDisturbed ? stalls[0] : undefined;
    if (stall) throw stalledError(stall, control);
    stopped.push(...stalls.map(({ process, group }) => ({ process, group })));
    stopped.push(...recovery.liveness.unsubscribed);
    const seen = await oracle?.conclude();
    injector.stop();
    const output = seen?.hasWritten === false ? cluster.describeOutput() : undefined;
    await kafka.stop();
    observation = seen && { ...seen, output };
  } catch (error) {
    injector.stop();
    addOutput(error, cluster.describeOutput());
    const looping = error instanceof CrashLoopError ? error.process : undefined;
    // Only a wait that has run out shows that a consumer which is behind is not merely at work.
    const hasWaited =
      error instanceof StuckConsumerError ||
      error instanceof EffectsError ||
      /^Gave up after /m.test(Object(error).message);
    const stalls = stall || looping ? [] : await recovery.liveness.stalls().catch(() => []);
    stall ??= stalls.find((one) => recovery.counts(one) && hasWaited);
    if (error instanceof UnreadInputError && injector.trace.struck.length > 0) stall ??= unstarted(error);
    const isTheError = runtime.mismatch && String(Object(error).message).includes(runtime.mismatch.claim);
    const mismatch = isTheError ? runtime.mismatch : undefined;
    failure = { error, timeline: kafka.timeline(), html: () => kafka.timeline('html'), mismatch, stall, looping };
  } finally {
    signal.removeEventListener('abort', abort);
  }
  const evidence = injector.trace.conclude();
  await abandon();

  const endpoints = [...injector.trace.endpoints].filter((address) => !control.isProvided(address));
  // A stand-in gives the same answers in every run.
  const areStandIns = endpoints.length > 0 && endpoints.every((address) => firewall.redirected.has(address));
  const [talker] = areStandIns ? [] : control.outsideTalkers;
  let chance = talker === undefined ? undefined : `${talker} talks to a server outside the cluster`;
  if (injector.finder.hasSeenThreads) chance = 'a client has threads of its own';
  if (injector.trace.hasSeenRealTime) chance = 'a client lives in real time';
  if (!runtime.isTimeSimulated) chance = 'time is real';
  const isRead = ({ step }: SeenPoint) => step.type !== 'input' || runtime.readers.isRead(step.name);
  return {
    ...{
      failure,
      observation,
      stopped,
      chance,
      endpoints,
      missed: injector.missed,
      unexplored: injector.trace.unexplored,
    },
    lacking: watcher?.lacking,
    isAllSeen: runtime.isTimeSimulated && !injector.trace.hasSeenRealTime && !injector.trace.hasSeenUnknownPorts,
    points: request.keepsPoints ? injector.points.filter(isRead) : [],
    evidence: failure || schedule.length === 0 ? evidence : { ...evidence, effects: [] },
  };
}
