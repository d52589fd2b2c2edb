import { offerEvidence, saveEvidence } from '../api/evidence/evidence.js';
import { checkChoice, checkInteger, checkKeys, invalid } from '../api/handles/arguments.js';
import type { KafkaOptions } from '../api/kafka.js';
import { OPTION_KEYS, readSettings } from '../api/settings.js';
import { KafkaDoubleError, UnsupportedOnTargetError } from '../base/errors.js';
import { Random } from '../base/random.js';
import { realNow } from '../sim/time/real-time.js';
import { Cancellation } from './cancellation.js';
import { describePlan } from './describe.js';
import { ExplorationError } from './exploration-error.js';
import { explorationId } from './identity.js';
import { progressPrinter } from './progress.js';
import { type Run, runOnce } from './run.js';
import { Search } from './search.js';
import { formatToken, parseToken, type Replay } from './token.js';
import { type ExploreOptions, FAULT_KINDS, type Failure, type Report, type Scenario } from './types.js';

const OWN_KEYS = ['faults', 'depth', 'maxRuns', 'all', 'replay', 'signal'] satisfies (keyof ExploreOptions)[];
const UNDISTURBED_RUNS = 2;

/**
 * Runs a scenario undisturbed, and then once for each point and fault, each time on a fresh cluster. Rejects with an
 * `ExplorationError` if any run fails.
 */
export async function explore(scenario: Scenario, options: ExploreOptions = {}): Promise<Report> {
  if (typeof scenario !== 'function') throw invalid('scenario', 'a function that takes a cluster', scenario);
  if ('then' in scenario) throw invalid('scenario', 'the function itself, without withKafka() around it', scenario);
  checkKeys('options', options, [...OWN_KEYS, ...OPTION_KEYS]);
  const { faults = ['crash'], depth = 1, maxRuns = 1000, all = false, replay, signal, ...given } = options;
  if (!Array.isArray(faults) || faults.length === 0)
    throw invalid('faults', "a list such as ['crash', 'pause']", faults);
  for (const kind of faults) checkChoice('faults', kind, FAULT_KINDS);
  checkInteger('depth', depth, 1);
  checkInteger('maxRuns', maxRuns, UNDISTURBED_RUNS + 1);
  checkChoice('all', all, [true, false]);
  if (signal !== undefined && typeof signal?.throwIfAborted !== 'function')
    throw invalid('signal', 'an AbortSignal', signal);

  const exploration = explorationId(scenario, explore);
  const replayed = replay === undefined ? replayFromEnvironment(exploration) : parseToken(replay, 'replay');
  const settings = readSettings(given);
  const hasOwnTime = settings.target === 'double' && settings.clock === 'manual';
  const seed = replayed?.seed ?? settings.seed;
  const now = hasOwnTime ? (replayed?.now ?? settings.now ?? Date.now()) : undefined;
  const cluster: KafkaOptions = { ...given, seed, ...(now === undefined ? {} : { now }) };
  const toFailure = ({ schedule, idSeed, injected, failure, chance }: Run): Failure => ({
    replay: formatToken({ exploration, idSeed, seed, now: chance ? undefined : now, schedule }),
    faults: [...injected],
    error: failure?.error,
    timeline: failure?.timeline ?? '',
  });
  const conclude = (runs: number, gaps: string[], chances: string[], failed: Run[]): Report => {
    const report = toReport(runs, gaps, chances, failed.map(toFailure));
    const html = failed[0]?.failure?.html;
    if (!html) return report;
    const error = new ExplorationError(report);
    const evidence = { html, signal, message: error.message };
    if (!offerEvidence(evidence)) saveEvidence(`explore ${exploration} ${failed[0]?.injected}`, evidence, error);
    throw error;
  };

  if (replayed) {
    const cancellation = new Cancellation(signal);
    const run = await runOnce(scenario, cluster, replayed.schedule, cancellation, replayed.idSeed).finally(() =>
      cancellation.finish(),
    );
    assertFits(run);
    return conclude(1, ['Only one run was replayed.'], run.chance ? [run.chance] : [], run.failure ? [run] : []);
  }
  if (typeof settings.target !== 'string') {
    throw new UnsupportedOnTargetError(
      'explore()',
      'external',
      "each run needs a fresh cluster. Use the target 'real'",
    );
  }
  const cancellation = new Cancellation(signal);
  const search = new Search({
    kinds: [...new Set(faults)],
    depth,
    maxRuns,
    all,
    random: new Random(seed).fork('explore'),
    run: (schedule) => runOnce(scenario, cluster, schedule, cancellation),
    onProgress: progressPrinter(realNow, console.warn),
  });
  await search.explore().finally(() => cancellation.finish());
  return conclude(search.runs, search.gaps, [...search.chances], search.failures);
}

function toReport(runs: number, gaps: string[], chances: string[], failures: Failure[]): Report {
  const caveats = [...gaps, ...chances.map((chance) => `A run may not repeat exactly: ${chance}.`)];
  return { runs, exhaustive: gaps.length === 0, deterministic: chances.length === 0, caveats, failures };
}

function replayFromEnvironment(exploration: string): Replay | undefined {
  const token = process.env.KAFKA_DOUBLE_REPLAY;
  if (!token?.trim()) return undefined;
  const replay = parseToken(token, 'KAFKA_DOUBLE_REPLAY');
  if (replay.exploration === exploration) return replay;
  console.warn(`kafka-double: KAFKA_DOUBLE_REPLAY is not for exploration ${exploration}, so that runs in full.`);
  return undefined;
}

function assertFits({ missed: [missed], failure }: Run): void {
  if (!missed) return;
  throw new KafkaDoubleError(
    `The replay token no longer fits the app: the run never came to its ${describePlan(missed)}. Explore again without it.`,
    failure && { cause: failure.error },
  );
}
