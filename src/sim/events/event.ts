/**
 * - `cluster`: a timer of the cluster's own, such as a broker's session or a follower's lag.
 * - `deadline`: a timer that runs against a client, such as its session.
 * - `message`: bytes that arrive at a process.
 * - `timer`: a timer that a process set.
 * - `lifecycle`: a process starts, gets a signal or resumes.
 */
export type EventKind = 'cluster' | 'deadline' | 'message' | 'timer' | 'lifecycle';

/** Events that share one label object keep their order, as a connection's messages or a process's timers must. */
export interface EventLabel {
  /** A process's name. Absent for the cluster. */
  readonly owner?: string;
  readonly kind: EventKind;
}

export interface ScheduledEvent {
  /** Counts from 1, in the order of scheduling. */
  readonly id: number;
  readonly dueAt: number;
  readonly label: EventLabel;
  /** The id of the event whose effects were playing out when this one was scheduled. */
  readonly cause: number | undefined;
}

/** Picks the next event among two or more that are due together. They come oldest first, which is the default order. */
export type Chooser = (candidates: readonly ScheduledEvent[]) => ScheduledEvent;
