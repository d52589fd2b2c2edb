/** An in-between state of the cluster. It passes at once unless a test holds or delays it. */
export interface Step {
  /**
   * - `txn-markers`: a coordinator is about to write a transaction's marker to one partition.
   * - `coordinator-load`: a new coordinator is about to finish replaying one partition of its internal topic.
   * - `metadata`: a broker is about to learn of a change that the controller made.
   */
  readonly name: 'txn-markers' | 'coordinator-load' | 'metadata';
  /** The broker that takes the step. */
  readonly broker: number;
  readonly topic?: string;
  readonly partition?: number;
  readonly transactionalId?: string;
}

export interface Steps {
  /** Calls `proceed` when the step may be taken: before it returns, unless a rule applies. */
  pass(step: Step, proceed: () => void): void;
}
