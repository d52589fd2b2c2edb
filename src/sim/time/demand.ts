import type { Mover } from './deadline.js';

/** A wait or an `advance`. The clock skips only while there is one, and never past its limit. */
export interface Demand {
  readonly mover: Mover;
  readonly limit: number;
  /** Whether the clock goes to the limit even when no event leads there. */
  readonly wantsLimit: boolean;
  /** Whether the clock follows real time while no event is in reach, so that real-time clients get true times. */
  readonly keepsRealTime: boolean;
  /** Whether a timer that changes nothing in the cluster may still be what it waits for. */
  readonly watchesProcesses: boolean;
  /** How long it lets a hold last, where the test has said so. */
  readonly holdLimitMs?: number | undefined;
  /** Called whenever all is still. After `acted` the event loop turns. While `checking`, only messages move the clock. */
  poll(): 'acted' | 'checking' | 'idle';
  abort(error: unknown): void;
  /** Moves its limit on. */
  extend?(ms: number): void;
}

/** The demands on one clock. */
export class Demands {
  /** Hears that time is about to pass, which is when the test has done whatever it meant to do first. */
  onAdded: (() => void) | undefined;
  /** Time before this does not count against a wait. */
  excusedUntil = Number.NEGATIVE_INFINITY;
  private readonly demands = new Set<Demand>();

  constructor(private readonly changed: () => void) {}

  get size(): number {
    return this.demands.size;
  }

  [Symbol.iterator](): Iterator<Demand> {
    return this.demands.values();
  }

  add(demand: Demand): void {
    this.demands.add(demand);
    this.onAdded?.();
    this.changed();
  }

  remove(demand: Demand): void {
    this.demands.delete(demand);
    this.changed();
  }

  excuse(now: number, ms: number): void {
    const moreMs = now + ms - Math.max(now, this.excusedUntil);
    if (moreMs <= 0) return;
    this.excusedUntil = now + ms;
    for (const demand of this.demands) demand.extend?.(moreMs);
  }

  abortAll(error: unknown): void {
    for (const demand of [...this.demands]) demand.abort(error);
  }

  /** An `advance` goes before any wait. */
  get mover(): Mover | undefined {
    let mover: Mover | undefined;
    for (const demand of this.demands) if (mover !== 'advance') mover = demand.mover;
    return mover;
  }

  get keepsRealTime(): boolean {
    for (const demand of this.demands) if (demand.keepsRealTime) return true;
    return false;
  }

  /** The furthest time that an `advance` has asked for. */
  get advancesTo(): number {
    return Math.max(...[...this.demands].map(({ mover, limit }) => (mover === 'advance' ? limit : -Infinity)));
  }

  /** `acted` as soon as one has. */
  poll(): ReturnType<Demand['poll']> {
    let isChecking = false;
    for (const demand of this.demands) {
      const state = demand.poll();
      if (state === 'acted') return state;
      isChecking ||= state === 'checking';
    }
    return isChecking ? 'checking' : 'idle';
  }

  /** What they ask of a clock that stands at `now`, with its next event at `next`. */
  survey(now: number, next: number): { isWanted: boolean; limit: number; watchesProcesses: boolean } {
    const survey = { isWanted: false, limit: Number.POSITIVE_INFINITY, watchesProcesses: false };
    for (const demand of this.demands) {
      survey.watchesProcesses ||= demand.watchesProcesses;
      if (demand.limit <= now) continue;
      survey.limit = Math.min(survey.limit, demand.limit);
      survey.isWanted ||= next <= demand.limit || demand.wantsLimit;
    }
    return survey;
  }
}
