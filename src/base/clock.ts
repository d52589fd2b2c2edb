export interface Timer {
  /** Does nothing once it has fired. */
  cancel(): void;
}

/**
 * Whose deadline it is: a client's connection or a process. A client that lives in real time cannot keep up with a
 * clock that skips, so while it is there its deadlines run in real time.
 * - `simulated`: on the cluster's clock.
 * - `connected`: in real time.
 * - `cut`: in real time, but its connection has closed, and it may come back.
 * - `gone`: it hung up or crashed, so the cluster's clock applies again.
 */
export interface Owner {
  readonly presence: 'simulated' | 'connected' | 'cut' | 'gone';
  /** How long an idle long poll of its is to last, where that may be longer than it has asked for. */
  lengthOfPoll?(delayMs: number): number;
}

/**
 * - `session`: a member's liveness. Neither `advance` nor a wait takes it from a connected real-time client.
 * - `rebalance`: as `session`, and others are waiting for the owners, so waits go at their pace.
 * - `timeout`: a transaction, a delayed request, a lock. `advance` counts against it; a wait does not.
 * - `poll`: an idle long poll. As `timeout`, but it ends early for a real-time client.
 */
export type DeadlineKind = 'session' | 'rebalance' | 'timeout' | 'poll';

export interface DeadlineOptions {
  readonly kind: DeadlineKind;
  readonly delayMs: number;
  /** Who must act before it passes. Asked again whenever time is about to move, as the answer may change. */
  owners(): Iterable<Owner | undefined>;
}

/** All the time that the model knows. */
export interface Clock {
  now(): number;
  /** A timer of the cluster's own, such as a broker's session or a follower's lag. */
  after(delayMs: number, fire: () => void): Timer;
  /** A timer that runs against a client. */
  deadline(options: DeadlineOptions, fire: () => void): Timer;
  /** Runs `task` at this same instant, after the current one. This is how nodes talk without re-entering each other. */
  defer(task: () => void): void;
}
