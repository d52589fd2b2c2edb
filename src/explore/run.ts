import { addOutput } from '../api/evidence/evidence.js';
import type { KafkaOptions } from '../api/kafka.js';
import { startCluster } from '../api/start-kafka.js';
import { UnsupportedOnTargetError } from '../base/errors.js';
import type { Cancellation } from './cancellation.js';
import { FaultInjector } from './fault-injector.js';
import type { Schedule, SeenPoint } from './schedule.js';
import { freshIdSeed } from './token.js';
import type { Scenario } from './types.js';

/** What came of running a scenario once. */
export interface Run {
  readonly schedule: Schedule;
  /** What its processes' random ids were drawn from. */
  readonly idSeed: string;
  /** Those after its last fault. */
  readonly points: readonly SeenPoint[];
  readonly injected: readonly string[];
  readonly missed: Schedule;
  readonly failure: { readonly error: unknown; readonly timeline: string; html(): string } | undefined;
  /** Why the same schedule might go another way next time. */
  readonly chance: string | undefined;
}

export async function runOnce(
  scenario: Scenario,
  options: KafkaOptions,
  schedule: Schedule,
  cancellation: Cancellation,
  idSeed = freshIdSeed(),
): Promise<Run> {
  const signal = cancellation.ended;
  signal.throwIfAborted();
  const cluster = await startCluster(options, { allowsUnusedRules: schedule.length > 0, idSeed });
  cancellation.cluster = cluster;
  const { kafka, faultControl: control, abandon } = cluster;
  const injector = new FaultInjector(control, schedule);
  control.intercept(injector);
  const abort = () => {
    injector.stop();
    control.effects.fail(signal.reason);
    // The scenario may never return, and its ports would keep the runner alive. The abort's reason is the error to tell.
    abandon().catch(() => {});
  };
  signal.addEventListener('abort', abort);
  let failure: Run['failure'];
  try {
    signal.throwIfAborted();
    await scenario(kafka);
    injector.stop();
    await kafka.stop();
  } catch (error) {
    injector.stop();
    addOutput(error, cluster.describeOutput());
    failure = { error, timeline: kafka.timeline(), html: () => kafka.timeline('html') };
    await abandon();
  } finally {
    signal.removeEventListener('abort', abort);
  }
  signal.throwIfAborted();
  if (failure?.error instanceof UnsupportedOnTargetError) throw failure.error;

  const [talker] = control.outsideTalkers;
  let chance = talker === undefined ? undefined : `${talker} talks to a server outside the cluster`;
  if (injector.hasSeenRealTime) chance = 'a client lives in real time';
  if (!control.isTimeSimulated) chance = 'time is real';
  const { points, injected, missed } = injector;
  return { schedule, idSeed, points, injected, missed, failure, chance };
}
