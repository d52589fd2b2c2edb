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
  /** It has turned out that it cannot follow the cluster's clock. */
  leaveClock(): void;
}

/** Keeps one start of a child on the cluster's clock: its timers are events, and time skips only while it is idle. */
export interface ChildClock {
  /** To be added to its environment. */
  readonly env: Readonly<Record<string, string>>;
  /** Those that a quiet period may not outlast. */
  readonly timers: readonly ChildTimer[];
  started(pid: number): void;
  /** It may have been set to work in a way that `traffic` does not show, such as by a signal. */
  stir(): void;
  /** It has asked the way to a broker, so its Kafka client is on this clock. */
  foundClient(): void;
  /** Its time goes on from here at real speed, whatever the cluster's does. */
  keepRealTime(): void;
  close(): void;
}
