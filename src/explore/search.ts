import { KafkaDoubleError } from '../base/errors.js';
import type { Random } from '../base/random.js';
import { counted } from '../history/words.js';
import { candidatesAt } from './candidates.js';
import { describePlan } from './describe.js';
import type { Run } from './run.js';
import { pointKey, type Schedule } from './schedule.js';
import type { FaultKind } from './types.js';

export const LEAKED_STATE =
  'It passed once, and failed when it was repeated. Reset whatever outlives a cluster inside the scenario, and give run() the entry file rather than a function that imports it.';

export interface SearchPlan {
  readonly kinds: readonly FaultKind[];
  readonly depth: number;
  readonly maxRuns: number;
  readonly all: boolean;
  readonly random: Random;
  run(schedule: Schedule): Promise<Run>;
  onProgress(runs: number, planned: number): void;
}

/** Tries schedules by their number of faults, so that the first failure has the fewest. */
export class Search {
  runs = 0;
  readonly failures: Run[] = [];
  /** Why some schedule was not tried as planned. */
  readonly gaps: string[] = [];
  /** Why a schedule might not go the same way twice. */
  readonly chances = new Set<string>();
  private readonly outcomes = new Map<string, Run | 'passed'>();
  private planned = 0;

  constructor(private readonly plan: SearchPlan) {}

  async explore(): Promise<void> {
    const undisturbed = await this.runUndisturbed();
    if (!undisturbed) return;
    const missed: Run[] = [];
    let parents = [undisturbed];
    for (let depth = 1; depth <= this.plan.depth; depth++) {
      const schedules = this.choose(parents, depth);
      parents = [];
      for (const [index, schedule] of schedules.entries()) {
        const run = await this.run(schedule);
        if (run.missed.length > 0) missed.push(run);
        if (run.failure) await this.report(run);
        else if (run.missed.length === 0) parents.push(run);
        if (this.failures.length === 0 || this.plan.all) continue;
        if (index < schedules.length - 1 || depth < this.plan.depth) this.gaps.push('It stopped at the first failure.');
        return this.noteMissed(missed);
      }
    }
    this.noteMissed(missed);
  }

  /** Twice, since points that move between runs cannot be covered. Nothing comes back if it fails. */
  private async runUndisturbed(): Promise<Run | undefined> {
    const first = await this.run([]);
    const second = first.failure ? first : await this.run([]);
    if (second.failure) {
      this.failures.push(second);
      this.gaps.push(first.failure ? 'The scenario fails with no fault at all.' : LEAKED_STATE);
      return undefined;
    }
    if (first.points.length === 0) {
      throw new KafkaDoubleError(
        'The scenario has no point to explore: no process sent a request or passed a crashPoint. ' +
          'Start the app with kafka.run() or kafka.spawn(), and await a matcher or a wait.',
      );
    }
    if (candidatesAt(first.points, this.plan.kinds).length === 0) {
      throw new KafkaDoubleError(`The scenario has no point where ${this.plan.kinds.join(' or ')} could strike.`);
    }
    const [keys, otherKeys] = [first.points.map(pointKey), second.points.map(pointKey)];
    const differsAt = Array.from({ length: Math.max(keys.length, otherKeys.length) }).findIndex(
      (_, index) => keys[index] !== otherKeys[index],
    );
    if (differsAt >= 0) {
      const [one, other] = [first, second].map(({ points }) => points[differsAt]?.label ?? 'its end');
      this.gaps.push(`Two undisturbed runs differed: one came to ${one} where the other came to ${other}.`);
      this.chances.add('it does not do the same twice');
    }
    return first;
  }

  /** Every schedule with one more fault, or as many as the budget allows while leaving some for deeper levels. */
  private choose(parents: readonly Run[], depth: number): Schedule[] {
    const { kinds, maxRuns, random } = this.plan;
    const schedules = parents.flatMap(({ schedule, points }) =>
      candidatesAt(points, kinds).map((fault) => [...schedule, fault]),
    );
    const left = Math.max(0, maxRuns - this.runs);
    const budget = Math.ceil(left / (this.plan.depth - depth + 1));
    this.planned = this.runs + Math.min(budget, schedules.length);
    if (schedules.length <= budget) return schedules;
    this.gaps.push(
      `Of ${schedules.length} runs with ${counted(depth, 'fault')}, ${budget} were sampled by seed. Raise maxRuns for more.`,
    );
    let needed = budget;
    // Selection sampling, which keeps their order.
    return schedules.filter((_, index) => random.int(schedules.length - index) < needed && needed-- > 0);
  }

  /** Drops faults for as long as it still fails, and keeps the result unless that is known already. */
  private async report(run: Run): Promise<void> {
    for (const dropped of run.schedule.length > 1 ? run.schedule : []) {
      const fewer = run.schedule.filter((fault) => fault !== dropped);
      const outcome = this.outcomes.get(JSON.stringify(fewer)) ?? (await this.run(fewer));
      if (outcome !== 'passed' && outcome.failure && outcome.missed.length === 0) return this.report(outcome);
    }
    if (!this.failures.includes(run)) this.failures.push(run);
  }

  private async run(schedule: Schedule): Promise<Run> {
    const planned = await this.plan.run(schedule);
    // A failure is told, and replayed, by the faults that were injected.
    const run = planned.failure
      ? { ...planned, schedule: schedule.filter((one) => !planned.missed.includes(one)) }
      : planned;
    this.outcomes.set(JSON.stringify(schedule), run.failure ? run : 'passed');
    if (run.chance) this.chances.add(run.chance);
    this.plan.onProgress(++this.runs, this.planned);
    return run;
  }

  private noteMissed(runs: readonly Run[]): void {
    const example = runs[0]?.missed[0];
    if (example)
      this.gaps.push(`${counted(runs.length, 'run')} missed a planned point, such as: ${describePlan(example)}.`);
  }
}
