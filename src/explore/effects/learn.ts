import { KafkaDoubleError } from '../../base/errors.js';
import { counted } from '../../history/words.js';
import type { Run } from '../run.js';
import type { Runner } from '../search.js';
import type { EffectsReport } from '../types.js';
import { type Baseline, isIgnored, learnBaseline, type SinkBaseline } from './baseline.js';
import { blindSpotsOf } from './blind-spots.js';
import type { Expectation } from './differences.js';
import { labelOf, type Observation } from './effect.js';
import { shortLivedWarnings, withResultKeys } from './expiring-keys.js';
import { holdsResult } from './key-probes.js';
import type { OracleRequest } from './oracle.js';
import { redisSinkOf } from './redis-contents.js';
import { unusedInputOf } from './unused-input.js';

const VARIATIONS = [1, 2];
/** In the label of a call to Redis. */
const PUBLISHES = /(^|, | and |^MULTI )S?PUBLISH /;

export interface Lesson {
  /** Has each run judged by its effects. */
  readonly runner: Runner;
  readonly runs: number;
  readonly baseline?: Baseline;
  /** The first of its runs. */
  readonly undisturbed?: Run;
  /** Absent where the scenario fails by itself, which the search is then given to tell. */
  readonly report: EffectsReport | undefined;
  readonly warnings: readonly string[];
  /** Set where a pass would say nothing of a part of the scenario. */
  readonly shortfall?: string | undefined;
}

/** Makes a few undisturbed runs, to learn which effects every run should have. */
export async function learnEffects(runner: Runner, expectation: Expectation): Promise<Lesson> {
  const observe = (change?: Pick<OracleRequest, 'variation' | 'planted'>) =>
    runner.run({ schedule: [], exemptions: [], oracle: { ...expectation, ...change } });
  const first = await observe();
  const plain = first.observation;
  // Were it run again, it might pass, with nothing to be compared with.
  if (!plain) return { runner: { window: 1, run: async () => first }, runs: 0, report: undefined, warnings: [] };
  const { shortfall, warnings: unused } = unusedInputOf(plain, expectation.ignored);
  checkIsComparable(plain, expectation, shortfall);
  const observations = [plain];
  const warnings: string[] = [];
  for (const variation of VARIATIONS) {
    const varied = (await observe({ variation })).observation;
    if (varied) observations.push(varied);
    else warnings[0] = 'The scenario fails with another seed, date or ids, so fields that follow those may be blamed.';
  }
  const unprobed = learnBaseline(observations, expectation.ignored);
  const isWanted = (sink: string) => !isIgnored(expectation.ignored, sink);
  const mayLack = ({ sink, optionalKeys }: SinkBaseline, key: string) =>
    optionalKeys.size > 0 && labelOf(sink) === labelOf(redisSinkOf(key));
  const doubtful = plain.doubtfulKeys.filter(({ key }) => unprobed.some((one) => mayLack(one, key)));
  const results: string[] = [];
  for (const planted of doubtful) {
    const probe = (await observe({ planted })).observation;
    if (probe && holdsResult(planted.key, probe, plain, unprobed, expectation)) results.push(planted.key);
  }
  const baseline =
    results.length === 0
      ? unprobed
      : learnBaseline(
          observations.map((run) => withResultKeys(run, results)),
          expectation.ignored,
        );
  const steady = baseline.filter(({ expected, seedData }) => expected.size > 0 || seedData === 'emptied');
  if (steady.every(({ isStartUpOnly, seedData }) => isStartUpOnly || seedData === 'untouched')) {
    throw new KafkaDoubleError(
      shortfall || unused.length > 0
        ? ['No effect is left to compare.', shortfall ?? [], unused].flat().join('\n')
        : 'No effect is left to compare: each changes nothing, is ignored, expires soon, or differs between undisturbed runs. Reset whatever outlives a cluster.',
    );
  }
  warnings.push(...unused, ...baseline.flatMap(blindSpotsOf), ...shortLivedWarnings(observations, isWanted));
  if ([...plain.calls.keys()].some((label) => PUBLISHES.test(label)))
    warnings.push('What the app sends with PUBLISH is not compared, since Redis itself may drop such messages.');
  return {
    runner: judging(runner, expectation, baseline),
    baseline,
    undisturbed: first,
    runs: 1 + VARIATIONS.length + doubtful.length,
    report: { ...reportOf(steady, plain), reads: [...plain.reads] },
    warnings,
    shortfall,
  };
}

/**
 * For a replay on real Kafka, where each run takes a launch and can end only by real time. With `isChecked`, one
 * undisturbed run there must have the double's effects too. If it has not, they are learnt there.
 */
export async function learnOnDouble(
  real: Runner,
  expectation: Expectation,
  { isChecked }: { isChecked: boolean },
): Promise<Lesson> {
  const lesson = await learnEffects(
    { window: 1, run: (request) => real.run({ ...request, isOnDouble: true }) },
    expectation,
  );
  if (!lesson.baseline) return isChecked ? learnEffects(real, expectation) : lesson;
  const runner = judging(real, expectation, lesson.baseline);
  if (!isChecked) return { ...lesson, runner };
  const { failure } = await runner.run({ schedule: [], exemptions: [] });
  return failure ? learnEffects(real, expectation) : { ...lesson, runner, runs: lesson.runs + 1 };
}

function judging(runner: Runner, expectation: Expectation, baseline: Baseline): Runner {
  const oracle = { ...expectation, baseline };
  return {
    get window() {
      return runner.window;
    },
    run: (request) => runner.run({ ...request, oracle }),
    widen: (undisturbed, request) => runner.widen?.(undisturbed, { ...request, oracle }),
  };
}

function checkIsComparable(
  { unreadable, hasWritten, output }: Observation,
  { ignored }: Expectation,
  cause: string | undefined,
): void {
  for (const [protocol, write] of unreadable) {
    if (isIgnored(ignored, protocol)) continue;
    const advice = ['postgres', 'redis'].includes(protocol)
      ? `Have kafka-double provide that server, or ignore`
      : 'Ignore';
    throw new KafkaDoubleError(
      `What ${write} leaves behind cannot be read, so its loss would pass. ${advice} ${protocol}.`,
    );
  }
  if (!hasWritten) {
    const problem =
      'The app has no effect to compare: with its input it wrote no record, row or key, and made no HTTP write.';
    throw new KafkaDoubleError([problem, cause, output].filter(Boolean).join('\n\n'));
  }
}

function reportOf(baseline: Baseline, { seedData }: Observation): Omit<EffectsReport, 'reads'> {
  const total = ({ sink, expected }: SinkBaseline) =>
    seedData?.changes.get(labelOf(sink))?.count ?? [...expected.values()].reduce((sum, { count }) => sum + count, 0);
  return {
    compared: baseline.map((one) => `${labelOf(one.sink)} (${one.seedData ?? counted(total(one), 'effect')})`),
    varying: baseline.flatMap(({ sink, masks }) => [...masks.keys()].map((path) => `${sink.name}.${path}`)),
  };
}
