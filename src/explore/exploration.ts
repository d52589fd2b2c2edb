import { inspect } from 'node:util';
import type { KafkaOptions } from '../api/kafka.js';
import { type Settings as ClusterSettings, readSettings } from '../api/settings.js';
import { InvalidOptionError, KafkaDoubleError, UnsupportedOnTargetError } from '../base/errors.js';
import { Random } from '../base/random.js';
import { realNow } from '../sim/time/real-time.js';
import { Cancellation } from './cancellation.js';
import { Coverage } from './coverage.js';
import type { Expectation } from './effects/differences.js';
import { type Lesson, learnEffects, learnOnDouble } from './effects/learn.js';
import { describePlan } from './faults/describe.js';
import { REPLAYED } from './findings/exploration-error.js';
import { Findings } from './findings/findings.js';
import { reportPage } from './findings/report-page.js';
import { readOptions, type Settings } from './options.js';
import { withPrerequisites } from './prerequisites.js';
import { progressPrinter } from './progress.js';
import { canAddFollowers, type Run, runOnce } from './run.js';
import { type Runner, Search } from './search.js';
import { formatToken, parseToken, type Replay } from './token.js';
import { type ExploreOptions, INPUT_FAULTS, type Report, type Scenario } from './types.js';
import type { WorkerSetup } from './workers/messages.js';
import { WorkerPool } from './workers/pool.js';

/** For a token that leaves something to chance: how many runs are made, and how many of them may strike and pass. */
const REPLAY_TRIES = { runs: 10, passes: 3 };

/** What one call of `explore` works with. */
interface Exploration {
  readonly id: string;
  readonly settings: Settings;
  readonly seed: number;
  /** Absent where time is real. */
  readonly now: number | undefined;
  readonly runner: Runner;
}

interface Result {
  readonly runs: number;
  readonly coverage: Coverage;
  readonly findings: Findings;
}

/** What an exploration came to. Telling it is up to the caller. */
export interface Conclusion {
  readonly id: string;
  readonly report: Report;
  readonly hasPassed: boolean;
  /** What was left out, where the user must hear of it. */
  readonly remarks: readonly string[];
  /** `replayPrefix` goes before each token, to make the line that replays it. */
  html(replayPrefix: string): string;
}

/** `id` tells its tokens from those of other explorations. */
export async function runExploration(
  source: Scenario | WorkerSetup,
  id: string,
  options: ExploreOptions,
): Promise<Conclusion> {
  const settings = readOptions(options);
  const { replay, signal, workers } = settings;
  if (workers !== undefined && typeof source === 'function')
    throw new InvalidOptionError(
      'workers',
      'a function cannot be sent to a worker. Give explore() the path of a file that exports it',
    );
  const replayed = replay === undefined ? replayFromEnvironment(id) : parseToken(replay, 'replay');
  const { target, clock, blueprint, ...given } = readSettings(settings.cluster);
  if (!replayed && typeof target !== 'string')
    throw new UnsupportedOnTargetError(
      'explore()',
      'external',
      "each run needs a fresh cluster. Use the target 'real'",
    );
  const seed = replayed?.seed ?? given.seed;
  const now = target === 'double' && clock === 'manual' ? (replayed?.now ?? given.now ?? Date.now()) : undefined;
  const cluster: KafkaOptions = { ...settings.cluster, seed, ...(now === undefined ? {} : { now }) };

  const cancellation = new Cancellation(signal);
  const pool: Runner & { close?(): void } =
    typeof source === 'function'
      ? { window: 1, run: (request) => runOnce(source, cluster, request, cancellation) }
      : new WorkerPool(source, cluster, workers, cancellation.ended);
  const runner = typeof source !== 'function' && source.learnsPrerequisites ? withPrerequisites(pool) : pool;
  const hasFollowers = blueprint.brokerIds.length > 1 || canAddFollowers(cluster);
  try {
    const lesson = settings.expectation && (await learn(runner, settings.expectation, replayed ? target : 'double'));
    const exploration = { id, settings, seed, now, runner: lesson?.runner ?? runner };
    const result = await (replayed
      ? replayRun(exploration, replayed, lesson?.undisturbed)
      : search(exploration, hasFollowers));
    if (lesson?.shortfall && !replayed) {
      result.coverage.gaps.push(lesson.shortfall);
      result.coverage.shortfall ??= lesson.shortfall;
    }
    return conclude(id, result, lesson);
  } finally {
    cancellation.finish();
    pool.close?.();
  }
}

/** `replayTarget` is where a replay is to be made. A cluster at an address keeps its records, so it gets only that run. */
function learn(runner: Runner, expectation: Expectation, replayTarget: ClusterSettings['target']): Promise<Lesson> {
  return replayTarget === 'double'
    ? learnEffects(runner, expectation)
    : learnOnDouble(runner, expectation, { isChecked: typeof replayTarget === 'string' });
}

function replayFromEnvironment(exploration: string): Replay | undefined {
  const token = process.env.KAFKA_DOUBLE_REPLAY;
  if (!token?.trim()) return undefined;
  const replay = parseToken(token, 'KAFKA_DOUBLE_REPLAY');
  if (replay.exploration === exploration) return replay;
  console.warn(`kafka-double: KAFKA_DOUBLE_REPLAY is not for exploration ${exploration}, so that runs in full.`);
  return undefined;
}

function findingsOf(
  { id, seed, now }: Exploration,
  accept: Settings['accept'],
  exemptions: () => Replay['exemptions'],
): Findings {
  return new Findings(accept, ({ schedule, idSeed, chance }) =>
    formatToken({ exploration: id, idSeed, seed, now: chance ? undefined : now, schedule, exemptions: exemptions() }),
  );
}

async function replayRun(
  exploration: Exploration,
  { schedule, exemptions, idSeed }: Replay,
  undisturbed: Run | undefined,
): Promise<Result> {
  const hasInputPoints = schedule.some(({ kind }) => INPUT_FAULTS.some((one) => one === kind));
  const request = { schedule, exemptions, idSeed, hasInputPoints, hasCallSites: true, isReplay: true };
  const attempt = () => exploration.runner.run(request);
  const isRealTime = exploration.now === undefined;
  const leavesChance = schedule.some(
    ({ content, kind, variant }) => content || (isRealTime && (kind === 'reorder' || variant === 'lagging')),
  );
  const { run, runs } = leavesChance ? await untilReproduced(attempt) : { run: await attempt(), runs: 1 };
  const [missed] = run.missed;
  if (missed) {
    throw new KafkaDoubleError(
      `The replay token no longer fits the app: the run never came to its ${describePlan(missed)}. Explore again without it.`,
      run.failure && { cause: run.failure.error },
    );
  }
  const [coverage, findings] = [new Coverage(), findingsOf(exploration, [], () => exemptions)];
  coverage.gaps.push(REPLAYED);
  if (run.chance) coverage.chances.add(run.chance);
  if (run.failure) findings.add(run, undisturbed);
  else coverage.warn('The replay did not reproduce a failure: its faults struck, and the scenario passed.');
  return { runs, coverage, findings };
}

/** A token fixes the record, but not how a child's threads batch it, or what overtakes what in real time. */
async function untilReproduced(attempt: () => Promise<Run>): Promise<{ run: Run; runs: number }> {
  const passed: Run[] = [];
  for (let runs = 1; ; runs++) {
    const run = await attempt();
    if (run.missed.length === 0 && run.failure) return { run, runs };
    if (run.missed.length === 0) passed.push(run);
    if (runs === REPLAY_TRIES.runs || passed.length === REPLAY_TRIES.passes) return { run: passed[0] ?? run, runs };
  }
}

async function search(exploration: Exploration, hasFollowers: boolean): Promise<Result> {
  const { settings, seed, runner } = exploration;
  const findings = findingsOf(exploration, settings.accept, () => running.undisturbed?.stopped ?? []);
  const running: Search = new Search({
    ...settings,
    hasFollowers,
    runner,
    random: new Random(seed).fork('explore'),
    onFailure: (run, undisturbed) => findings.add(run, undisturbed) && !settings.all,
    onProgress: progressPrinter(realNow, console.warn),
  });
  const { coverage } = running;
  await running.explore().catch((error) => {
    if (!settings.signal?.aborted || findings.all.every(({ isAccepted }) => isAccepted)) throw error;
    coverage.warn('It was interrupted, so there may be more findings.');
  });
  const { runs, isFinished } = running;
  const [stale] = findings.unmatched;
  // A part of the search need not come by it.
  if (stale && isFinished && !settings.shard && !settings.isWanted)
    coverage.shortfall ??= `The accepted finding ${inspect(stale)} no longer occurs. Take it out of \`accept\`.`;
  return { runs, coverage, findings };
}

function conclude(id: string, { runs, coverage, findings }: Result, lesson: Lesson | undefined): Conclusion {
  for (const warning of lesson?.warnings ?? []) coverage.warn(warning);
  const { gaps, chances, warnings, shortfall, outcomes } = coverage;
  const report: Report = {
    runs: runs + (lesson?.runs ?? 0),
    exhaustive: gaps.length === 0,
    deterministic: chances.size === 0,
    caveats: [...gaps, ...[...chances].map((chance) => `A run may not repeat exactly: ${chance}.`)],
    failures: findings.all.flatMap(({ isAccepted, failures }) => (isAccepted ? [] : failures)),
    findings: findings.all,
    ...(lesson?.report && { effects: lesson.report }),
  };
  return {
    id,
    report,
    hasPassed: report.failures.length === 0 && shortfall === undefined,
    remarks: [...(shortfall ? [shortfall] : []), ...warnings],
    html: (replayPrefix) => reportPage(report, findings.runs, outcomes, replayPrefix),
  };
}
