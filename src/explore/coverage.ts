import { counted } from '../history/words.js';
import { describeFault, describePlan } from './faults/describe.js';
import type { Trial } from './plan.js';
import type { Run } from './run.js';

export interface Outcome {
  readonly trial: Trial;
  readonly result: 'passed' | 'failed' | 'missed';
  /** Kept only where it failed. */
  readonly run: Run | undefined;
}

/** What an exploration has tried, and what it has not. */
export class Coverage {
  readonly outcomes: Outcome[] = [];
  /** Why some run was not made as planned. */
  readonly gaps: string[] = [];
  /** Those of them that the user has not asked for, and must hear of. */
  readonly warnings: string[] = [];
  /** Set where so much was left out that a pass would mean nothing. */
  shortfall: string | undefined;
  /** Why a schedule might not go the same way twice. */
  readonly chances = new Set<string>();

  add(trial: Trial, run: Run): void {
    const result = run.failure ? 'failed' : run.missed.length > 0 ? 'missed' : 'passed';
    this.outcomes.push({ trial, result, run: run.failure && run });
  }

  warn(gap: string): void {
    this.gaps.push(gap);
    this.warnings.push(gap);
  }

  /** `isWhole`: all that was planned has been run, and the points of no process move with real time. */
  noteMissed(isWhole: boolean): void {
    const missed = this.outcomes.filter(({ result }) => result === 'missed').map(({ trial }) => trial);
    const [example] = missed;
    if (!example) return;
    const { fault, point } = example;
    const plan = fault.content ? describeFault(fault, point) : describePlan(fault);
    this.warn(`${counted(missed.length, 'run')} missed a planned point, such as: ${plan}.`);
    const struck = new Set(this.outcomes.flatMap(({ trial, result }) => (result === 'missed' ? [] : trial.operation)));
    // The scenario may well end before a process has acted on its last answer.
    const untried = missed.find(
      ({ operation, schedule, fault }) => schedule.length === 1 && fault.phase !== 'answered' && !struck.has(operation),
    );
    if (!untried || !isWhole) return;
    this.shortfall ??=
      `No fault reached ${untried.point.process}'s ${untried.point.step.label}, since the scenario does not do the same ` +
      'in each run. Reset whatever outlives a cluster, or leave that operation out with `skip`.';
  }
}
