import { KafkaDoubleError } from '../../base/errors.js';
import { counted } from '../../history/words.js';
import type { Runner } from '../search.js';
import type { EffectsReport } from '../types.js';
import { type Baseline, isIgnored, learnBaseline } from './baseline.js';
import { blindSpotsOf } from './blind-spots.js';
import type { Expectation } from './differences.js';
import { labelOf, type Observation } from './effect.js';
import { shortLivedWarnings } from './expiring-keys.js';

const VARIATIONS = [1, 2];

export interface Lesson {
  /** Has each run judged by its effects. */
  readonly runner: Runner;
  readonly runs: number;
  /** Absent where the scenario fails by itself, which the search is then given to tell. */
  readonly report: EffectsReport | undefined;
  readonly warnings: readonly string[];
}

/** Makes a few undisturbed runs, to learn which effects every run should have. */
export async function learnEffects(runner: Runner, expectation: Expectation): Promise<Lesson> {
  const observe = (variation?: number) => {
    const oracle = { ...expectation, ...(variation && { variation }) };
    return runner.run({ schedule: [], exemptions: [], oracle });
  };
  const first = await observe();
  const plain = first.observation;
  // Were it run again, it might pass, with nothing to be compared with.
  if (!plain) return { runner: { window: 1, run: async () => first }, runs: 0, report: undefined, warnings: [] };
  checkIsComparable(plain, expectation);
  const observations = [plain];
  const warnings: string[] = [];
  for (const variation of VARIATIONS) {
    const varied = (await observe(variation)).observation;
    if (varied) observations.push(varied);
    else warnings[0] = 'The scenario fails with another seed, date or ids, so fields that follow those may be blamed.';
  }
  const baseline = learnBaseline(observations, expectation.ignored);
  const steady = baseline.filter(({ expected }) => expected.size > 0);
  if (steady.every(({ isStartUpOnly }) => isStartUpOnly)) {
    throw new KafkaDoubleError(
      'No effect is left to compare: each is ignored, expires soon, or differs between undisturbed runs. Reset whatever outlives a cluster.',
    );
  }
  const isWanted = (sink: string) => !isIgnored(expectation.ignored, sink);
  warnings.push(...baseline.flatMap(blindSpotsOf), ...shortLivedWarnings(observations, isWanted));
  return {
    runner: judging(runner, expectation, baseline),
    runs: 1 + VARIATIONS.length,
    report: reportOf(steady),
    warnings,
  };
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

function checkIsComparable({ unreadable, hasWritten, output }: Observation, { ignored }: Expectation): void {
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
    throw new KafkaDoubleError(output ? `${problem}\n\n${output}` : problem);
  }
}

function reportOf(baseline: Baseline): EffectsReport {
  const total = ({ expected }: Baseline[number]) => [...expected.values()].reduce((sum, { count }) => sum + count, 0);
  return {
    compared: baseline.map((one) => `${labelOf(one.sink)} (${counted(total(one), 'effect')})`),
    varying: baseline.flatMap(({ sink, masks }) => [...masks.keys()].map((path) => `${sink.name}.${path}`)),
  };
}
