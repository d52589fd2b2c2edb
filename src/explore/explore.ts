import { inspect } from 'node:util';
import { offerEvidence, saveEvidence } from '../api/evidence/evidence.js';
import { invalid } from '../api/handles/arguments.js';
import type { KafkaOptions } from '../api/kafka.js';
import { readSettings } from '../api/settings.js';
import { InvalidOptionError, KafkaDoubleError, UnsupportedOnTargetError } from '../base/errors.js';
import { Random } from '../base/random.js';
import { findEntry } from '../sim/loader/entry.js';
import { realNow } from '../sim/time/real-time.js';
import { Cancellation } from './cancellation.js';
import { Coverage } from './coverage.js';
import { describePlan } from './faults/describe.js';
import { ExplorationError } from './findings/exploration-error.js';
import { Findings } from './findings/findings.js';
import { reportPage } from './findings/report-page.js';
import { explorationId } from './identity.js';
import { readOptions, type Settings } from './options.js';
import { progressPrinter } from './progress.js';
import { canAddFollowers, runOnce } from './run.js';
import { type Runner, Search } from './search.js';
import { formatToken, parseToken, type Replay } from './token.js';
import { type ExploreOptions, INPUT_FAULTS, type Report, type Scenario } from './types.js';
import { WorkerPool } from './workers/pool.js';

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

/**
 * Runs a scenario undisturbed, and then once for each point and fault, each time on a fresh cluster. Rejects with an
 * `ExplorationError` if any run fails. A file must have the scenario as its default export, and is run by workers.
 */
export async function explore(scenario: Scenario | string | URL, options: ExploreOptions = {}): Promise<Report> {
  const source = readScenario(scenario);
  const settings = readOptions(options);
  const { replay, signal, workers } = settings;
  if (workers !== undefined && typeof source === 'function')
    throw new InvalidOptionError(
      'workers',
      'a function cannot be sent to a worker. Give explore() the path of a file that exports it',
    );
  const id = explorationId(source, explore);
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
  const runner: Runner & { close?(): void } =
    typeof source === 'function'
      ? { window: 1, run: (request) => runOnce(source, cluster, request, cancellation) }
      : new WorkerPool(source.path, cluster, workers, cancellation.ended);
  const exploration = { id, settings, seed, now, runner };
  const hasFollowers = blueprint.brokerIds.length > 1 || canAddFollowers(cluster);
  const result = await (replayed ? replayRun(exploration, replayed) : search(exploration, hasFollowers)).finally(() => {
    cancellation.finish();
    runner.close?.();
  });
  return conclude(exploration, result);
}

function readScenario(scenario: unknown): Scenario | { readonly path: string } {
  if (typeof scenario === 'string' || typeof Object(scenario).href === 'string')
    return findEntry(scenario as string | URL, process.cwd(), 'scenario');
  if (typeof scenario !== 'function')
    throw invalid('scenario', 'a function that takes a cluster, or its file', scenario);
  if ('then' in scenario) throw invalid('scenario', 'the function itself, without withKafka() around it', scenario);
  return scenario as Scenario;
}

function replayFromEnvironment(exploration: string): Replay | undefined {
  const token = process.env.KAFKA_DOUBLE_REPLAY;
  if (!token?.trim()) return undefined;
  const replay = parseToken(token, 'KAFKA_DOUBLE_REPLAY');
  if (replay.exploration === exploration) return replay;
  console.warn(`kafka-double: KAFKA_DOUBLE_REPLAY is not for exploration ${exploration}, so that runs in full.`);
  return undefined;
}

function findingsOf({ id, seed, now, settings }: Exploration, exemptions: () => Replay['exemptions']): Findings {
  return new Findings(settings.accept, ({ schedule, idSeed, chance }) =>
    formatToken({ exploration: id, idSeed, seed, now: chance ? undefined : now, schedule, exemptions: exemptions() }),
  );
}

async function replayRun(exploration: Exploration, { schedule, exemptions, idSeed }: Replay): Promise<Result> {
  const hasInputPoints = schedule.some(({ kind }) => INPUT_FAULTS.some((one) => one === kind));
  const run = await exploration.runner.run({ schedule, exemptions, idSeed, hasInputPoints, hasCallSites: true });
  const [missed] = run.missed;
  if (missed) {
    throw new KafkaDoubleError(
      `The replay token no longer fits the app: the run never came to its ${describePlan(missed)}. Explore again without it.`,
      run.failure && { cause: run.failure.error },
    );
  }
  const [coverage, findings] = [new Coverage(), findingsOf(exploration, () => exemptions)];
  coverage.gaps.push('Only one run was replayed.');
  if (run.chance) coverage.chances.add(run.chance);
  if (run.failure) findings.add(run, undefined);
  else coverage.warn('The replay did not reproduce a failure: its faults struck, and the scenario passed.');
  return { runs: 1, coverage, findings };
}

async function search(exploration: Exploration, hasFollowers: boolean): Promise<Result> {
  const { settings, seed, runner } = exploration;
  const findings = findingsOf(exploration, () => running.undisturbed?.stopped ?? []);
  const running: Search = new Search({
    ...settings,
    hasFollowers,
    runner,
    random: new Random(seed).fork('explore'),
    onFailure: (run, undisturbed) => findings.add(run, undisturbed) && !settings.all,
    onProgress: progressPrinter(realNow, console.warn),
  });
  await running.explore();
  const { runs, coverage, isFinished } = running;
  const [stale] = findings.unmatched;
  // A part of the search need not come by it.
  if (stale && isFinished && !settings.shard && !settings.isWanted)
    coverage.shortfall ??= `The accepted finding ${inspect(stale)} no longer occurs. Take it out of \`accept\`.`;
  return { runs, coverage, findings };
}

function conclude({ id, settings: { signal } }: Exploration, { runs, coverage, findings }: Result): Report {
  const { gaps, chances, warnings, shortfall, outcomes } = coverage;
  const report: Report = {
    runs,
    exhaustive: gaps.length === 0,
    deterministic: chances.size === 0,
    caveats: [...gaps, ...[...chances].map((chance) => `A run may not repeat exactly: ${chance}.`)],
    failures: findings.all.flatMap(({ isAccepted, failures }) => (isAccepted ? [] : failures)),
    findings: findings.all,
  };
  if (report.failures.length === 0 && shortfall === undefined) {
    for (const warning of warnings) console.warn(`kafka-double: ${warning}`);
    return report;
  }
  const error = new ExplorationError(report, [...(shortfall ? [shortfall] : []), ...warnings]);
  const evidence = { html: () => reportPage(report, findings.runs, outcomes), signal, message: error.message };
  if (!offerEvidence(evidence)) saveEvidence(`explore ${id} ${report.failures[0]?.faults ?? ''}`, evidence, error);
  throw error;
}
