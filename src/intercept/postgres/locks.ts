import { afterRealTime } from '../../sim/time/real-time.js';
import type { Answer, Visit } from '../calls/protocol.js';
import type { Session } from './session.js';

const [FIRST_LOOK_MS, LONGEST_PAUSE_MS] = [2, 50];

/** Another connection to the same server. */
export interface Sibling {
  readonly session: Session;
  /** Set while its request waits for a lock. */
  readonly lockWait: LockWait | undefined;
}

/**
 * A request that is slow to be answered. Where PostgreSQL says that it waits for a lock, the run goes on without it.
 * The question goes over another connection that is idle, as that of the lock's holder is.
 */
export class LockWait {
  /** The server's processes that it waits for. */
  private blockers: readonly number[] = [];
  private isAnswered = false;
  private wake: (() => void) | undefined;

  constructor(
    private readonly session: Session,
    private readonly visit: Visit,
    answering: Promise<Answer | undefined>,
    private readonly siblings: () => readonly Sibling[],
    /** The session has a timeout, which the server counts in real time. */
    private readonly mayTimeOut: boolean,
  ) {
    void answering.then(() => {
      this.isAnswered = true;
      this.wake?.();
    });
  }

  get isBlocked(): boolean {
    return !this.isAnswered && this.blockers.length > 0;
  }

  /** Resolves once it is answered, which gives true, or waits for a lock. */
  async follow(): Promise<boolean> {
    for (let pauseMs = FIRST_LOOK_MS; !this.isAnswered; pauseMs = Math.min(2 * pauseMs, LONGEST_PAUSE_MS)) {
      if (!this.isBlocked) await this.pause(pauseMs);
      if (this.isAnswered || !this.visit.isWanted) break;
      this.blockers = await this.askForBlockers();
      // The server breaks a deadlock by itself, with an error for one side.
      if (this.waitsFor(this, new Set())) this.blockers = [];
      if (this.isBlocked) break;
      this.visit.unpark();
    }
    if (this.isBlocked) this.visit.park(this.mayTimeOut ? 'timeout' : this.hasOutsideBlocker ? 'outsider' : undefined);
    return this.isAnswered;
  }

  private get hasOutsideBlocker(): boolean {
    return this.blockers.some((id) => !this.siblingWith(id));
  }

  private siblingWith(processId: number): Sibling | undefined {
    return this.siblings().find(({ session }) => session.answers.processId === processId);
  }

  private waitsFor(other: LockWait, seen: Set<LockWait>): boolean {
    if (seen.has(this) || !this.isBlocked) return false;
    seen.add(this);
    const waits = this.blockers.map((id) => this.siblingWith(id)?.lockWait);
    return waits.some((wait) => wait === other || wait?.waitsFor(other, seen));
  }

  private async askForBlockers(): Promise<number[]> {
    const usable = this.siblings().flatMap(({ session }) => (session.isUsable ? [session] : []));
    const asked = usable.find(({ answers }) => answers.status === 'I') ?? usable[0];
    const rows = await asked?.query(`SELECT unnest(pg_blocking_pids(${Number(this.session.answers.processId)}))`);
    return rows?.map(([id]) => Number(id)) ?? [];
  }

  private pause(ms: number): Promise<void> {
    return new Promise((resolve) => {
      const timer = afterRealTime(ms, resolve);
      this.wake = () => {
        timer.cancel();
        resolve();
      };
    });
  }
}
