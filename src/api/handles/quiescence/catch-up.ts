import { KafkaDoubleError, WaitTimeoutError } from '../../../base/errors.js';
import { LONGEST_HOLD_MS } from '../../../sim/time/pacer.js';
import type { WaitOptions } from '../../../sim/waits/wait-options.js';
import type { Context } from '../context.js';
import { type Backlog, findBacklogs, livesInRealTime } from './backlog.js';

/** A member that has sent so many heartbeats, and nothing else, has paused. One in real time is not waited for longer. */
const HEARTBEATS_OF_A_PAUSE = 2;

/** A consumer is stuck, so that nothing can be said of what it would have done. */
export class StuckConsumerError extends KafkaDoubleError {
  override name = 'StuckConsumerError';
}

/** Lets consumers read what there is, for one matcher. */
export class CatchUp {
  /** Where each was when it was found to have paused, by its backlog's key. */
  private readonly paused = new Map<string, number>();
  private readonly ruleHitsAtStart: number;
  private backlogs: Backlog[] | undefined;

  constructor(
    private readonly context: Context,
    private readonly options: WaitOptions,
  ) {
    this.ruleHitsAtStart = context.obstacles.ruleHits;
  }

  /** Waits until they are past the records that there are now. True if any was behind, and has got on. */
  async run(): Promise<boolean> {
    const { context, options } = this;
    if (context.obstacles.isClusterImpaired) return false;
    this.backlogs = await findBacklogs(context);
    const targets = new Map(this.awaited().map(({ key, lastOffset }) => [key, lastOffset]));
    if (targets.size === 0) return false;

    const left = () => this.awaited().filter(({ key, offset }) => offset <= (targets.get(key) ?? -Infinity));
    const check = async () => {
      this.backlogs = await findBacklogs(context);
      return context.runtime.isHolding() || left().length === 0;
    };
    const isRealTime = !context.runtime.isTimeSimulated || left().some(({ reader }) => livesInRealTime(reader));
    const limits = isRealTime ? { timeout: LONGEST_HOLD_MS, realTimeout: LONGEST_HOLD_MS } : {};
    const { timeout = limits.timeout, realTimeout = limits.realTimeout } = options;
    const condition = { description: 'the consumers to catch up', check, readsClusterOnly: true, isPatient: true };
    try {
      await context.runtime.waits.until(condition, { timeout, realTimeout });
      return true;
    } catch (error) {
      if (!(error instanceof WaitTimeoutError)) throw error;
      const stuck = left().find((backlog) => !this.isExcused(backlog) && !hasPaused(backlog));
      const problem = stuck?.state === 'member' ? 'is stuck, or needs a longer timeout' : 'is stuck';
      if (stuck) throw stuckError(stuck, `${problem}, so what it would have done is not known`, error.message);
      for (const { key, offset } of left()) this.paused.set(key, offset);
      return false;
    }
  }

  /** For a claim that nothing happened. */
  async refuseIfNoneGotStarted(): Promise<void> {
    this.backlogs ??= await findBacklogs(this.context);
    const stuck = this.backlogs.find((backlog) => backlog.isAtFirstRecord && !this.isExcused(backlog));
    const problem = 'never got past its first record, so it proves nothing that nothing happened';
    if (stuck) throw stuckError(stuck, problem, this.context.runtime.describeActivity());
  }

  private awaited(): Backlog[] {
    return (this.backlogs ?? []).filter((backlog) => {
      const { key, offset, state, reader } = backlog;
      if (state === 'left' || this.paused.get(key) === offset) return false;
      // A rule that goes on firing would keep it back for as long as anyone waited.
      if (this.isExcused(backlog) && state === 'retrying' && this.context.obstacles.ruleHits > this.ruleHitsAtStart)
        return false;
      const isRealTime = !this.context.runtime.isTimeSimulated || livesInRealTime(reader);
      return !(isRealTime && hasPaused(backlog));
    });
  }

  private isExcused({ reader }: Backlog): boolean {
    return this.context.obstacles.wasHit(reader.incarnation && reader.name);
  }
}

function hasPaused({ state, reader }: Backlog): boolean {
  return state === 'member' && reader.idleHeartbeats >= HEARTBEATS_OF_A_PAUSE;
}

function stuckError({ reader, description, state }: Backlog, problem: string, activity: string): Error {
  const cause =
    state === 'retrying' ? ' It fetches that record again and again, as it does when its handler throws.' : '';
  const advice = 'If that is what the test is about, advance the clock and read the records.';
  const name = reader.name.replace(/^the /, 'The ');
  return new StuckConsumerError(`${name} ${problem}. It ${description}.${cause} ${advice}\n\n${activity}`);
}
