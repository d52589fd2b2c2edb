import type { KafkaOptions } from '../api/kafka.js';
import { startCluster } from '../api/start-kafka.js';
import { UnsupportedOnTargetError } from '../base/errors.js';
import type { Oversight } from './oversight.js';
import { Saboteur } from './saboteur.js';
import type { Schedule, SeenPoint } from './schedule.js';
import type { Scenario } from './types.js';

/** What came of running a scenario once. */
export interface Run {
  readonly schedule: Schedule;
  /** Those after its last fault. */
  readonly points: readonly SeenPoint[];
  readonly struck: readonly string[];
  readonly missed: Schedule;
  readonly failure: { readonly error: unknown; readonly timeline: string; html(): string } | undefined;
  /** Why the same schedule might go another way next time. */
  readonly chance: string | undefined;
}

export async function runOnce(
  scenario: Scenario,
  options: KafkaOptions,
  schedule: Schedule,
  oversight: Oversight,
): Promise<Run> {
  const signal = oversight.ended;
  signal.throwIfAborted();
  oversight.cluster = await startCluster(options, { allowsUnusedRules: schedule.length > 0 });
  const { kafka, bed, abandon } = oversight.cluster;
  const saboteur = new Saboteur(bed, schedule);
  bed.gate = saboteur;
  const abort = () => {
    saboteur.standDown();
    bed.fail(signal.reason);
    // The scenario may never return, and its ports would keep the runner alive. The abort's reason is the error to tell.
    abandon().catch(() => {});
  };
  signal.addEventListener('abort', abort);
  let failure: Run['failure'];
  try {
    signal.throwIfAborted();
    await scenario(kafka);
    saboteur.standDown();
    await kafka.stop();
  } catch (error) {
    saboteur.standDown();
    failure = { error, timeline: kafka.timeline(), html: () => kafka.timeline('html') };
    await abandon();
  } finally {
    signal.removeEventListener('abort', abort);
  }
  signal.throwIfAborted();
  if (failure?.error instanceof UnsupportedOnTargetError) throw failure.error;

  const [talker] = bed.outsideTalkers;
  let chance = talker === undefined ? undefined : `${talker} talks to a server outside the cluster`;
  if (saboteur.hasSeenRealTime) chance = 'a client lives in real time';
  if (!bed.driver.clock.skips) chance = 'time is real';
  const { points, struck, missed } = saboteur;
  return { schedule, points, struck, missed, failure, chance };
}
