import type { Alarm } from './alarm.js';

/** Clients wake far more often than this, to poll and to send heartbeats. */
export const LONG_WAIT_MS = 30_000;

/** A timer of a child's that may be a retry or a flush. */
export interface ChildTimer {
  readonly delayMs: number;
  readonly dueAt: number;
  readonly repeats: boolean;
  /** Whether it has fired, or was cleared. */
  isOver(): boolean;
}

/** What a clock needs of its child. */
export interface ClockedChild {
  readonly name: string;
  readonly isPaused: boolean;
  /** While this is true its holds do not count. */
  readonly isDetached: boolean;
  /** Changes whenever bytes pass between the child and the harness. NaN while something is on its way. */
  readonly traffic: number;
  /** Whether the harness listens for it on that port. */
  isRelayed(port: number): boolean;
  /** It has turned out that it cannot follow the cluster's clock. */
  leaveClock(): void;
}

/** Keeps one start of a child on the cluster's clock: its timers are events, and time skips only while it is idle. */
export interface ChildClock {
  readonly alarm: Pick<Alarm, 'timeOf'>;
  /** Those that a quiet period may not outlast. */
  readonly timers: readonly ChildTimer[];
  /** Gives what is to be added to its environment. */
  open(): Promise<Record<string, string>>;
  started(pid: number): void;
  /** It may have been set to work in a way that `traffic` does not show, such as by a signal. */
  stir(): void;
  /** It has asked the way to a broker, so its Kafka client is on this clock. */
  foundClient(): void;
  /** Asked once for each connection that comes to a broker. */
  isClientOnClock(): boolean;
  /** Its time goes on from here at real speed, whatever the cluster's does. */
  keepRealTime(): void;
  close(): void;
}
