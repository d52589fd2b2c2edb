import { KafkaDoubleError } from '../../../base/errors.js';
import { LONGEST_HOLD_MS } from '../../../sim/time/pacer.js';
import { AUTO_COMMIT_MS } from '../../../sim/waits/pace.js';
import { waitLimits } from '../../../sim/waits/wait-limits.js';
import type { WaitOptions } from '../../../sim/waits/wait-options.js';
import type { Context } from '../context.js';
import { unlessTimeout } from '../errors.js';
import { type Backlog, findBacklogs, livesInRealTime, mayGoOn } from './backlog.js';

/** A member that has sent so many heartbeats, and nothing else, has paused, unless its client sends them by itself. */
const HEARTBEATS_OF_A_PAUSE = 2;

/** As long as a session lasts. */
const REAL_CATCH_UP_MS = 30_000;
const PROVES_NOTHING = 'so a pass would prove nothing';
const ADVICE = 'A test that expects this can advance the clock and read the records.';

/** A consumer is stuck, so that nothing can be said of what it would have done. */
export class StuckConsumerError extends KafkaDoubleError {
  override name = 'StuckConsumerError';
}

/** The processes are running, and none has ever fetched or produced. */
export class UnreadInputError extends StuckConsumerError {
  constructor(
    readonly processes: readonly string[],
    readonly topic: string,
    activity: string,
  ) {
    super(`${processes.join(' and ')} never began to read "${topic}", ${PROVES_NOTHING}. ${ADVICE}\n\n${activity}`);
  }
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
    const isRealTime = !context.runtime.isTimeSimulated || left().some(({ reader }) => livesInRealTime(reader));
    // Retries are progress to a wait, so only its timeout would end it, and that takes ten minutes where time is real.
    const realNow = () => context.runtime.paces.now().realTime;
    const givesUpAt = isRealTime && options.timeout === undefined ? realNow() + REAL_CATCH_UP_MS : Infinity;
    const isAtWork = ({ state, reader }: Backlog) =>
      (state === 'member' || state === 'uncommitted') && mayGoOn(context, reader);
    const check = async () => {
      this.backlogs = await findBacklogs(context);
      return context.runtime.isHolding() || left().length === 0 || (realNow() > givesUpAt && !left().some(isAtWork));
    };
    const realLimitMs = left().some(isAtWork) ? LONGEST_HOLD_MS : REAL_CATCH_UP_MS;
    const { timeout, realTimeout = isRealTime ? realLimitMs : undefined } = options;
    const condition = { description: 'the consumers to catch up', check, readsClusterOnly: true, isPatient: true };
    await context.runtime.waits.until(condition, { timeout, realTimeout }).catch(unlessTimeout);
    if (left().length === 0 || context.runtime.isHolding()) return true;
    // A consumer of no topic is waited for, since the app's start may await it, but would have done nothing.
    const stuck = left()
      .filter(({ group }) => !context.members.readsNothing(group))
      .find((backlog) => !this.isExcused(backlog) && !hasPaused(backlog) && !this.mayNeverCommit(backlog));
    const problem = stuck?.state === 'member' ? 'is stuck, or needs a longer timeout' : 'is stuck';
    if (stuck) throw this.stuckError(stuck, `${problem}, so what it would have done is not known`);
    for (const { key, offset } of left()) this.paused.set(key, offset);
    return false;
  }

  /** Where time is real, the quiet period is over before an app has connected and joined its group. */
  async awaitFirstWork(): Promise<void> {
    const { runtime } = this.context;
    if (runtime.isTimeSimulated || this.options.quiet !== undefined || !this.hasNoneBegun()) return;
    const { timeoutMs, realTimeoutMs = timeoutMs } = waitLimits(this.options);
    const limitMs = Math.min(timeoutMs, realTimeoutMs, REAL_CATCH_UP_MS);
    const condition = { description: 'the apps to begin', check: () => !this.hasNoneBegun(), isSelfContained: true };
    await runtime.waits.until(condition, { timeout: limitMs, realTimeout: limitMs }).catch(unlessTimeout);
  }

  /** For a claim that nothing happened. */
  async refuseIfNoneGotStarted(ownTopics: readonly string[]): Promise<void> {
    const { runtime } = this.context;
    this.backlogs ??= await findBacklogs(this.context);
    const stuck = this.backlogs.find((backlog) => backlog.isAtFirstRecord && !this.isExcused(backlog));
    if (stuck) throw this.stuckError(stuck, `never got past its first record, ${PROVES_NOTHING}`);

    const { readers } = runtime;
    const unread = [...readers.inputs].find((topic) => !ownTopics.includes(topic) && !readers.isRead(topic));
    if (unread === undefined || !this.hasNoneBegun()) return;
    throw new UnreadInputError(runtime.runningProcesses(), unread, runtime.describeActivity());
  }

  private hasNoneBegun(): boolean {
    const { runtime, obstacles } = this.context;
    const processes = runtime.runningProcesses();
    return processes.length > 0 && !processes.some((name) => runtime.readers.hasWorked(name) || obstacles.wasHit(name));
  }

  private stuckError({ reader, description, state }: Backlog, problem: string): Error {
    const cause =
      state === 'retrying' ? ' It fetches that record again and again, as it does when its handler throws.' : '';
    const name = reader.name.replace(/^the /, 'The ');
    const activity = this.context.runtime.describeActivity();
    return new StuckConsumerError(`${name} ${problem}. It ${description}.${cause} ${ADVICE}\n\n${activity}`);
  }

  private awaited(): Backlog[] {
    return (this.backlogs ?? []).filter((backlog) => {
      const { key, offset, state, reader } = backlog;
      if (state === 'left' || this.paused.get(key) === offset) return false;
      // A rule that goes on firing would keep it back for as long as anyone waited.
      if (this.isExcused(backlog) && state === 'retrying' && this.context.obstacles.ruleHits > this.ruleHitsAtStart)
        return false;
      const isRealTime = !this.context.runtime.isTimeSimulated || livesInRealTime(reader);
      return !(isRealTime && hasPaused(backlog) && !mayGoOn(this.context, reader));
    });
  }

  /** An app that never commits gets its verdict also where the test's own limit has cut the wait for it short. */
  private mayNeverCommit({ state, reader }: Backlog): boolean {
    if (state !== 'uncommitted' || (this.options.timeout ?? this.options.realTimeout) === undefined) return false;
    const { paces } = this.context.runtime;
    const { lastAct } = paces.of(reader.name);
    return !livesInRealTime(reader) || paces.now().realTime >= (lastAct?.realTime ?? 0) + AUTO_COMMIT_MS;
  }

  private isExcused({ reader }: Backlog): boolean {
    return this.context.obstacles.wasHit(reader.incarnation && reader.name);
  }
}

function hasPaused({ state, reader }: Backlog): boolean {
  return state === 'member' && reader.idleHeartbeats >= HEARTBEATS_OF_A_PAUSE;
}
