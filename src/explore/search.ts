import { KafkaDoubleError } from '../base/errors.js';
import type { Random } from '../base/random.js';
import { counted } from '../history/words.js';
import { Coverage } from './coverage.js';
import { FollowUps } from './follow-ups.js';
import type { Settings } from './options.js';
import { isInShard, Planner, type Trial } from './plan.js';
import { differenceBetween } from './points/difference.js';
import { Names } from './points/names.js';
import type { SeenPoint } from './points/step.js';
import type { Run, RunRequest } from './run.js';
import type { Schedule } from './schedule.js';
import { INPUT_FAULTS } from './types.js';

export const LEAKED_STATE =
  'It passed once, and failed when it was repeated. Reset whatever outlives a cluster inside the scenario, and give run() the entry file rather than a function that imports it.';

/** Makes runs, in this process or in others. */
export interface Runner {
  /** How many may be asked for at once. */
  readonly window: number;
  run(request: RunRequest): Promise<Run>;
  /** Called once the undisturbed runs have passed. */
  widen?(undisturbed: Run, request: RunRequest): void;
}

export interface SearchPlan
  extends Pick<Settings, 'kinds' | 'depth' | 'maxRuns' | 'hasDefaultBudget' | 'isWanted' | 'shard'> {
  readonly hasFollowers: boolean;
  readonly random: Random;
  readonly runner: Runner;
  /** Takes each failure, with the fewest faults that cause it. True if the search should end there. */
  onFailure(run: Run, undisturbed: Run | undefined): boolean;
  onProgress(runs: number, planned: number): void;
}

/** Tries each distinct point before any repeat, and one fault before two, so that the first failure is the simplest. */
export class Search {
  runs = 0;
  readonly coverage = new Coverage();
  /** The second undisturbed run, once it has passed. The first may have set up what later ones find. */
  undisturbed: Run | undefined;
  /** Whether it ran all that it had planned. */
  isFinished = false;
  private readonly outcomes = new Map<string, Run | 'passed'>();
  private readonly names = new Names();
  private readonly planner: Planner;
  private haveRunsDiffered = false;
  /** How many trials left some of their operation's records unstruck. */
  private partlyTried = 0;
  private planned = 0;
  private hasStopped = false;

  constructor(private readonly plan: SearchPlan) {
    const { kinds, hasFollowers, isWanted } = plan;
    this.planner = new Planner({ kinds, hasFollowers, omitsEquals: !isWanted }, isWanted, this.names);
  }

  async explore(): Promise<void> {
    const { coverage, plan } = this;
    this.undisturbed = await this.runUndisturbed();
    if (!this.undisturbed) return;
    let parents = await this.tryOneFault(this.undisturbed);
    for (let depth = 2; depth <= plan.depth && !this.hasStopped; depth++) {
      const plans = parents.map((parent) => this.planner.after(parent));
      const trials = [...plans.flatMap(({ distinct }) => distinct), ...plans.flatMap(({ repeats }) => repeats)];
      this.noteOmitted(plans.reduce((count, { omitted }) => count + omitted, 0));
      parents = await this.tryAll(
        this.sample(trials, this.budgetAt(depth), `with ${depth} faults`),
        depth < plan.depth,
      );
    }
    this.isFinished = !this.hasStopped;
    if (this.hasStopped) coverage.gaps.push('It stopped at the first failure.');
    if (plan.isWanted) coverage.gaps.push('`only` or `skip` has narrowed it.');
    if (plan.shard) coverage.gaps.push(`It is shard ${plan.shard.index} of ${plan.shard.count}.`);
    if (this.partlyTried > 0 && !this.hasStopped)
      coverage.warn(
        `${counted(this.partlyTried, 'fault')} struck only some records of a batch, since its client split it.`,
      );
    const isFixed = ({ time, step, carried }: SeenPoint) =>
      carried ? !this.haveRunsDiffered : time !== undefined || step.type === 'input';
    const isRepeatable = this.undisturbed.points.every(isFixed);
    coverage.noteMissed(this.isFinished && isRepeatable && plan.hasDefaultBudget && !plan.shard);
  }

  /** Twice, since points that move between runs cannot be covered. Nothing comes back if it fails. */
  private async runUndisturbed(): Promise<Run | undefined> {
    const { coverage, plan } = this;
    const request = { ...this.requestFor([]), keepsPoints: true };
    const first = await this.run(request);
    const second = first.failure ? first : await this.run({ ...request, hasCallSites: true });
    if (second.failure) {
      coverage.gaps.push(first.failure ? 'The scenario fails with no fault at all.' : LEAKED_STATE);
      plan.onFailure(second, undefined);
      return undefined;
    }
    if (second.points.length === 0) {
      throw new KafkaDoubleError(
        'The scenario has no point to explore: no process sent a request or passed a crashPoint. ' +
          'Start the app with kafka.run() or kafka.spawn(), and await a matcher or a wait.',
      );
    }
    this.names.learn(first.points, second.points);
    const difference = differenceBetween(first.points, second.points, this.names);
    if (difference) {
      this.haveRunsDiffered = true;
      coverage.warn(`Two undisturbed runs differed: ${difference}.`);
      coverage.chances.add('it does not do the same twice');
    }
    const unpaused =
      plan.kinds.includes('pause') && second.points.find((one) => !one.canPause && one.step.type !== 'input');
    if (unpaused) coverage.warn(`${unpaused.process} was not paused, since Windows has no SIGSTOP.`);
    if (second.unexplored)
      coverage.warn(
        `${second.unexplored} keeps coming with other values. From its tenth time on it was taken for a poll.`,
      );
    plan.runner.widen?.(second, this.requestFor([]));
    return second;
  }

  /** Gives the runs that passed, where they are to be extended. */
  private async tryOneFault(undisturbed: Run): Promise<Run[]> {
    const { plan, planner, coverage } = this;
    const { distinct, repeats, omitted } = planner.after(undisturbed);
    if (distinct.length === 0) {
      const problem = plan.isWanted ? 'that `only` and `skip` allow' : `where ${plan.kinds.join(' or ')} could strike`;
      throw new KafkaDoubleError(`The scenario has no point ${problem}.`);
    }
    const own = (trials: readonly Trial[]) => trials.filter((trial) => isInShard(trial, plan.shard));
    const isDeep = plan.depth > 1;
    // The default budget is for the distinct points first, however deep the search goes after them.
    const budget = plan.hasDefaultBudget ? plan.maxRuns - this.runs : this.budgetAt(1);
    if (own(distinct).length > budget && plan.hasDefaultBudget) {
      coverage.shortfall =
        `The scenario has ${own(distinct).length} distinct faults, and only ${budget} were tried. ` +
        'Raise `maxRuns`, or narrow the search with `faults`, `only`, `skip` or `shard`.';
    }
    const end = this.runs + Math.max(this.budgetAt(1), Math.min(budget, own(distinct).length));
    const passed = await this.tryAll(this.sample(own(distinct), budget, 'with 1 fault'), isDeep);
    const reordered = passed.filter(({ schedule }) => schedule[0]?.kind === 'reorder');
    const pairs = this.hasStopped ? [] : planner.afterReorders(reordered);
    const paired = await this.tryAll(this.sample(pairs, end - this.runs, 'with a reorder and 1 fault'), isDeep);
    const repeated = await this.tryAll(this.sample(own(repeats), end - this.runs, 'at repeats of a point'), isDeep);
    this.noteOmitted(omitted);
    return [...passed, ...paired, ...repeated].filter(({ schedule }) => schedule.at(-1)?.kind !== 'reorder');
  }

  private noteOmitted(count: number): void {
    if (count > 0 && !this.hasStopped)
      this.coverage.warn(`${counted(count, 'run')} were left out, at points that are like others which were tried.`);
  }

  /** An equal share of what is left, so that deeper levels get some. */
  private budgetAt(depth: number): number {
    return Math.ceil(Math.max(0, this.plan.maxRuns - this.runs) / (this.plan.depth - depth + 1));
  }

  private sample(trials: readonly Trial[], budget: number, what: string): readonly Trial[] {
    if (this.hasStopped) return [];
    if (trials.length <= budget) return trials;
    let needed = Math.max(0, budget);
    this.coverage.warn(`Of ${trials.length} runs ${what}, ${needed} were sampled by seed. Raise \`maxRuns\` for more.`);
    // Selection sampling, which keeps their order.
    return trials.filter((_, index) => this.plan.random.int(trials.length - index) < needed && needed-- > 0);
  }

  /** Outcomes are taken in order, so that workers change nothing but the time. Gives the runs that can be extended. */
  private async tryAll(trials: readonly Trial[], areExtended: boolean): Promise<Run[]> {
    const { runner, maxRuns } = this.plan;
    const [started, passed]: [Promise<Run>[], Run[]] = [[], []];
    const keepsPoints = ({ fault }: Trial) => areExtended || fault.kind === 'reorder';
    const start = (trial: Trial, isAhead = false) =>
      runner.run({ ...this.requestFor(trial.schedule), keepsPoints: keepsPoints(trial), isAhead });
    this.planned = this.runs + trials.length;
    for (const [index, trial] of trials.entries()) {
      for (const next of trials.slice(index + started.length, index + runner.window)) {
        const running = start(next, true);
        running.catch(() => {});
        started.push(running);
      }
      const followUps = new FollowUps(trial, this.planner, this.names);
      for (let current: Trial | undefined = trial; current; ) {
        const run = this.count(
          current.schedule,
          await (current === trial ? (started.shift() as Promise<Run>) : start(current)),
        );
        const next = followUps.after(current, run, this.planned < maxRuns);
        if (next) this.planned++;
        const hasMissed = !run.failure && run.missed.length > 0;
        // A miss that is tried again is judged by what comes of that.
        if (!hasMissed || !next) await this.judge(current, run);
        if (!run.failure && !hasMissed && keepsPoints(trial)) passed.push(run);
        current = next;
      }
      if (followUps.isPartial) this.partlyTried++;
      if (this.hasStopped) break;
    }
    return passed;
  }

  private async judge(trial: Trial, run: Run): Promise<void> {
    this.coverage.add(trial, run);
    const smallest = run.failure && (await this.shrink(run));
    this.hasStopped = smallest !== undefined && this.plan.onFailure(smallest, this.undisturbed);
  }

  /** Drops faults for as long as it still fails. */
  private async shrink(run: Run): Promise<Run> {
    for (const dropped of run.schedule.length > 1 ? run.schedule : []) {
      const fewer = run.schedule.filter((fault) => fault !== dropped);
      const outcome = this.outcomes.get(JSON.stringify(fewer)) ?? (await this.run(this.requestFor(fewer)));
      if (outcome !== 'passed' && outcome.failure && outcome.missed.length === 0) return this.shrink(outcome);
    }
    return run;
  }

  private requestFor(schedule: Schedule): RunRequest {
    const hasInputPoints = this.plan.kinds.some((kind) => INPUT_FAULTS.some((one) => one === kind));
    return { schedule, hasInputPoints, exemptions: this.undisturbed?.stopped ?? [] };
  }

  private async run(request: RunRequest): Promise<Run> {
    return this.count(request.schedule, await this.plan.runner.run(request));
  }

  private count(schedule: Schedule, made: Run): Run {
    // A failure is told, and replayed, by the faults that were injected.
    const run = made.failure ? { ...made, schedule: made.evidence.struck.map(({ fault }) => fault) } : made;
    this.outcomes.set(JSON.stringify(schedule), run.failure ? run : 'passed');
    if (run.chance) this.coverage.chances.add(run.chance);
    this.plan.onProgress(++this.runs, this.planned);
    return run;
  }
}
