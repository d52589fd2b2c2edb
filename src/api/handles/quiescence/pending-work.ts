import type { PendingTimer } from '../../../sim/processes/process-table.js';
import { describeHold, HOLD_KINDS } from '../../../sim/time/holds.js';
import { waitLimits } from '../../../sim/waits/wait-limits.js';
import type { WaitOptions } from '../../../sim/waits/wait-options.js';
import type { Runtime } from '../../runtime.js';

/** A timer that has been set again this often, with about the same delay, is a loop that polls. */
const ROUNDS_OF_A_LOOP = 10;
/** So many round trips show whether a timer has led to a write. */
const AFTERMATH_MS = 50;
/** A timer that a record has led to is waited for this much longer, since it may be that record's retry. */
const LONGEST_RETRY_MS = 3_600_000;
/** Where time is real, a timer that is due later than this is not waited for. */
const REAL_HORIZON_MS = 10_000;

/** Lets the calls that are in flight end, and the processes that are on their way back arrive, for one wait. */
export class PendingCalls {
  private readonly awaited = new Set<string>();

  constructor(
    private readonly runtime: Runtime,
    private readonly options: WaitOptions,
  ) {}

  /** True if any was of a new kind. A long poll is always in flight. */
  async run(): Promise<boolean> {
    const { holds, waits, isCalling } = this.runtime;
    const pending = holds.active().filter(({ kind }) => HOLD_KINDS[kind].mustEnd);
    const wasCalling = isCalling();
    if (pending.length === 0 && !wasCalling) return false;
    const check = () => !isCalling() && !pending.some((hold) => holds.isActive(hold));
    const { realTimeout } = this.options;
    await waits.until({ description: 'the apps to finish what they have begun', check }, { realTimeout });
    const kinds = this.awaited.size;
    for (const hold of pending) this.awaited.add(describeHold(hold));
    return wasCalling || this.awaited.size > kinds;
  }
}

/** Lets the timers of simulated processes fire, for one matcher. Each may be a retry or a flush. */
export class PendingTimers {
  private readonly rounds = new Map<string, number>();
  private readonly horizon: number;
  private readonly quietMs: number;

  constructor(
    private readonly runtime: Runtime,
    private readonly options: WaitOptions,
  ) {
    const { timeoutMs, quietMs } = waitLimits(options);
    this.quietMs = quietMs;
    // A test that gives `quiet` has said how far to look.
    this.horizon = options.quiet === undefined ? runtime.now() + quietMs + timeoutMs : Number.NEGATIVE_INFINITY;
  }

  /** Also waits for those that they set, as a backoff does. */
  async run(): Promise<void> {
    const { runtime, rounds } = this;
    while (!runtime.isHolding()) {
      const pending = runtime.pendingTimers().filter((timer) => this.isAwaited(timer));
      if (pending.length === 0) return;
      for (const kind of new Set(pending.map(kindOf))) rounds.set(kind, (rounds.get(kind) ?? 0) + 1);
      const check = () => {
        while (pending.at(-1)?.isOver()) pending.pop();
        return pending.length === 0;
      };
      // They are sure to fire, however slowly the clock goes.
      const limitMs = 2 * pending.reduce((longest, { dueInMs }) => Math.max(longest, dueInMs), REAL_HORIZON_MS);
      const { realTimeout = limitMs } = this.options;
      const condition = { description: "the apps' timers to fire", check, isSelfContained: true };
      await runtime.waits.until(condition, { timeout: limitMs, realTimeout });
      await runtime.waits.sleep(AFTERMATH_MS);
    }
  }

  /** In real time each round has its cost, and a write that comes later still fails the test. */
  private isAwaited(timer: PendingTimer): boolean {
    const rounds = this.rounds.get(kindOf(timer)) ?? 0;
    const isRetry = timer.followsRecords && !timer.repeats && this.options.timeout === undefined;
    if (this.runtime.now() + timer.dueInMs > this.horizon + (isRetry ? LONGEST_RETRY_MS : 0)) return false;
    // An interval has its turn once, unless the quiet period gave it that.
    if (timer.repeats) return !timer.isRealTime && rounds === 0 && timer.delayMs > this.quietMs;
    return timer.isRealTime ? rounds === 0 && timer.dueInMs <= REAL_HORIZON_MS : rounds < ROUNDS_OF_A_LOOP;
  }
}

function kindOf({ process, delayMs, repeats }: PendingTimer): string {
  return `${repeats ? `every ${delayMs}` : Math.ceil(Math.log2(delayMs))} ${process}`;
}
