import type { Planner, Trial } from './plan.js';
import { isAt, type Names } from './points/names.js';
import type { Carried } from './points/tally.js';
import type { Run } from './run.js';

const MOST_FOLLOW_UPS = 3;
/** A larger rest would come in new batches again, and use up all follow-ups of each trial. */
const MOST_ITEMS_LEFT = 20;

/**
 * One run strikes all that an operation carries. But a process with its own threads may split that operation in the next
 * run, or not come to it. This plans the runs that make up for that.
 */
export class FollowUps {
  /** Whether it passed, and some of the operation's items have not been struck. */
  isPartial = false;
  private left: readonly Carried[];
  private made = 0;

  constructor(
    planned: Trial,
    private readonly planner: Pick<Planner, 'aimedAt'>,
    private readonly names: Pick<Names, 'distrust'>,
  ) {
    this.left = planned.point.carried ?? [];
  }

  after(trial: Trial, run: Run, hasBudget: boolean): Trial | undefined {
    const { content, variant } = trial.fault;
    const struck = run.missed.length === 0 ? run.evidence.struck.at(-1)?.point : undefined;
    // Those two are about the batch itself.
    if (run.failure || (struck && (variant === 'first' || variant === 'last'))) this.left = [];
    else if (struck) this.left = this.left.filter((item) => !isAt(this.planner.aimedAt(trial, item).fault, struck));
    else if (content && this.made > 0 && run.missed.length === 1) this.names.distrust(content);
    this.isPartial = struck !== undefined && this.left.length > 0;
    const [item] = this.left;
    if (!item || !hasBudget || this.made++ >= MOST_FOLLOW_UPS) return undefined;
    return struck && this.left.length > MOST_ITEMS_LEFT ? undefined : this.planner.aimedAt(trial, item);
  }
}
