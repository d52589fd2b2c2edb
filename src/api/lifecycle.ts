import { KafkaDoubleError, UnsupportedOnTargetError } from '../base/errors.js';
import type { Hooks } from './hooks.js';
import { Verdict } from './verdict.js';

/** What should fail the test, if anything. */
export type Complaint = { error: unknown } | undefined;

interface Stoppable {
  /** Rejects every wait. */
  abortWaits(error: unknown): void;
  tearDown(): Promise<Complaint>;
}

/** Whether a cluster is running, and where its failures go. */
export class Lifecycle {
  readonly verdict = new Verdict();
  private readonly closers: (() => void)[] = [];
  private stopping: Promise<Complaint> | undefined;

  constructor(
    private readonly hooks: Hooks,
    private readonly cluster: Stoppable,
  ) {}

  get isRunning(): boolean {
    return this.stopping === undefined;
  }

  assertNotStopped(): void {
    if (this.stopping) throw new KafkaDoubleError('The cluster has stopped.');
  }

  /** Fails the test: every wait, and `stop()`. */
  readonly fail = (error: unknown): void => {
    if (this.hooks.onFailure) this.hooks.onFailure(error);
    else this.verdict.fail(error);
    this.cluster.abortWaits(error);
  };

  /** Throws an error, after telling the runner where it is one that should skip the test. */
  readonly rethrow = (error: unknown): never => {
    if (error instanceof UnsupportedOnTargetError) this.hooks.onUnsupported?.(error);
    throw error;
  };

  /** For a server that processes use, and that must therefore outlive them. */
  addServer(close: () => void): void {
    this.closers.push(close);
  }

  closeServers(): void {
    for (const close of this.closers) close();
  }

  /** Ends everything, once. */
  shutDown(): Promise<Complaint> {
    this.stopping ??= this.cluster.tearDown();
    return this.stopping;
  }
}
