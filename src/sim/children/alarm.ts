import type { Timer } from '../../base/clock.js';
import type { EventLabel } from '../events/event.js';
import type { ProcessHost } from '../processes/process-host.js';
import { wakeTime } from './slack.js';

export type AlarmHost = Pick<ProcessHost, 'clock' | 'wake' | 'lastChangeAt' | 'hasCommittedAll'>;

interface Wait {
  readonly since: number;
  readonly dueAt: number;
}

/** The one event that stands for the earliest of a child's timers. */
export class Alarm {
  private readonly label: EventLabel;
  private readonly startedAt: number;
  private next: { readonly at: number; readonly timer: Timer } | undefined;

  constructor(
    private readonly process: string,
    private readonly host: AlarmHost,
    private readonly ring: () => void,
  ) {
    this.label = { owner: process, kind: 'timer' };
    this.startedAt = host.clock.now();
  }

  /** When the first of these is to end. */
  timeOf(waits: readonly Wait[]): number {
    const changedAt = Math.max(this.host.lastChangeAt(), this.startedAt);
    const hasWork = !this.host.hasCommittedAll(this.process);
    return waits.reduce((first, wait) => Math.min(first, wakeTime(wait, changedAt, hasWork)), Number.POSITIVE_INFINITY);
  }

  /** For a child that something else has just woken. */
  ringIfDue(): void {
    if (!this.next || this.next.at > this.host.clock.now()) return;
    this.set([]);
    this.ring();
  }

  set(waits: readonly Wait[]): void {
    const { clock, wake } = this.host;
    const at = this.timeOf(waits);
    // Anew even for the same time, so that it comes after the answers that are due then, and `ringIfDue` can join them.
    this.next?.timer.cancel();
    const fire = () => {
      this.next = undefined;
      this.ring();
      wake();
    };
    this.next = Number.isFinite(at) ? { at, timer: clock.schedule(this.label, at - clock.now(), fire) } : undefined;
  }
}
