import type { DeadlineOptions, Timer } from '../../base/clock.js';
import { realNow } from './real-time.js';

/** How soon an idle long poll of a real-time client ends, so that it can disconnect at once. */
const EARLY_POLL_MS = 25;

/** What is moving the clock. */
export type Mover = 'advance' | 'wait';

export interface Lanes {
  now(): number;
  inClusterTime(delayMs: number, fire: () => void): Timer;
  inRealTime(delayMs: number, fire: () => void): Timer;
}

/** A deadline that runs in cluster time or in real time, by who owns it at the moment, and takes its balance along. */
export class Deadline implements Timer {
  isInRealTime = false;
  private dueAt: number;
  private timer: Timer | undefined;

  constructor(
    readonly options: DeadlineOptions,
    private readonly lanes: Lanes,
    private readonly fire: () => void,
    private readonly done: () => void,
  ) {
    this.dueAt = lanes.now() + options.delayMs;
  }

  place(mover: Mover): void {
    const isShielded = this.isShieldedFrom(mover);
    if (this.timer && isShielded === this.isInRealTime) return;
    const remainingMs = Math.max(0, Math.ceil(this.dueAt - this.now()));
    this.timer?.cancel();
    this.isInRealTime = isShielded;
    this.dueAt = this.now() + remainingMs;
    const fire = () => {
      this.done();
      this.fire();
    };
    this.timer = isShielded
      ? this.lanes.inRealTime(this.options.kind === 'poll' ? Math.min(remainingMs, EARLY_POLL_MS) : remainingMs, fire)
      : this.lanes.inClusterTime(remainingMs, fire);
  }

  cancel(): void {
    this.timer?.cancel();
    this.done();
  }

  private now(): number {
    return this.isInRealTime ? realNow() : this.lanes.now();
  }

  private isShieldedFrom(mover: Mover): boolean {
    for (const owner of this.options.owners()) {
      if (owner?.presence === 'connected' && (mover === 'wait' || this.options.kind !== 'timeout')) return true;
      if (owner?.presence === 'cut' && mover === 'wait') return true;
    }
    return false;
  }
}
