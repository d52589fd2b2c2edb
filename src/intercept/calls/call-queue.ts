import type { Timer } from '../../base/clock.js';
import type { EventLabel } from '../../sim/events/event.js';
import { outsideProcesses } from '../../sim/node/current-process.js';
import type { ClusterClock } from '../../sim/time/cluster-clock.js';
import type { Hold, Holds } from '../../sim/time/holds.js';
import { STANDSTILL_MS } from '../../sim/time/pacer.js';
import { afterRealTime } from '../../sim/time/real-time.js';

/** How long a call waits for earlier ones. A database is quick or tells why not, but a web service may be slow. */
export const PATIENCE_MS = { database: 0.4 * STANDSTILL_MS, other: 50 };
/** One label for all, so that they keep their order. */
const RESULT: EventLabel = { kind: 'message' };

/** A piece of real work on a server. */
export interface Job {
  readonly hold: Hold;
  /** How much real time it waits for earlier jobs before it starts beside them. */
  readonly patienceMs: number;
  /** Resolves to what then happens in the cluster. */
  run(): Promise<(() => void) | undefined>;
}

export interface QueueHost {
  readonly clock: Pick<ClusterClock, 'schedule'>;
  readonly holds: Pick<Holds, 'acquire'>;
  act(task: () => void): void;
  fail(error: unknown): void;
}

interface Entry {
  readonly job: Job;
  readonly release: () => void;
  readonly arrivals: { readonly rank: number; readonly task: () => void }[];
  impatience?: Timer;
  /** Set once it has finished. */
  conclude?: () => void;
  /** Its event came first, since the clock did not wait for it. */
  isOverdue?: boolean;
}

/**
 * Makes real servers part of a run that repeats. They get one request at a time, in the order in which processes made
 * them, and each result is an event whose place in the queue was fixed before the server saw the request.
 */
export class CallQueue {
  private readonly waiting: Entry[] = [];
  /** Those that later ones wait for. */
  private readonly running = new Set<Entry>();

  constructor(private readonly host: QueueHost) {}

  add(job: Job): void {
    const entry: Entry = { job, release: this.host.holds.acquire(job.hold), arrivals: [] };
    this.host.clock.schedule(RESULT, 0, () => {
      if (entry.conclude) return this.host.act(entry.conclude);
      entry.isOverdue = true;
      this.running.delete(entry);
      this.passOnArrivals(entry);
      this.startNext();
    });
    this.waiting.push(entry);
    if (this.running.size === 0) this.startNext();
    else entry.impatience = afterRealTime(job.patienceMs, () => this.startUpTo(entry));
  }

  /** For what a server has sent unasked. The job that is running has caused it, if any has. `rank` orders connections. */
  arrived(rank: number, task: () => void): void {
    const [cause] = this.running;
    if (cause) cause.arrivals.push({ rank, task });
    else this.host.clock.schedule(RESULT, 0, () => this.host.act(task));
  }

  private startNext(): void {
    if (this.running.size === 0 && this.waiting[0]) this.startUpTo(this.waiting[0]);
  }

  private startUpTo(last: Entry): void {
    for (const entry of this.waiting.splice(0, this.waiting.indexOf(last) + 1)) {
      entry.impatience?.cancel();
      if (!entry.isOverdue) this.running.add(entry);
      void outsideProcesses(() =>
        entry.job
          .run()
          .catch((error) => void this.host.fail(error))
          .then((then) => this.finish(entry, then)),
      );
    }
    this.startNext();
  }

  private finish(entry: Entry, then: (() => void) | undefined): void {
    entry.conclude = () => {
      then?.();
      this.passOnArrivals(entry);
    };
    this.running.delete(entry);
    entry.release();
    if (entry.isOverdue) this.arrived(0, entry.conclude);
    this.startNext();
  }

  private passOnArrivals({ arrivals }: Entry): void {
    const tasks = arrivals.splice(0).sort((a, b) => a.rank - b.rank);
    if (tasks.length === 0) return;
    this.host.act(() => {
      for (const { task } of tasks) task();
    });
  }
}
