import { type Evidence, offerEvidence } from '../api/evidence/evidence.js';
import type { StartedCluster } from '../api/start-kafka.js';
import { KafkaDoubleError } from '../base/errors.js';

/** Ends an exploration with its test, and says where the time went. Jest has no signal that could. */
export class Cancellation implements Evidence {
  /** Aborts with the caller's signal, or when a runner's adapter sees the test end. */
  readonly ended: AbortSignal;
  /** That of the latest run. */
  cluster: Pick<StartedCluster, 'kafka' | 'describeActivity'> | undefined;
  private readonly controller = new AbortController();
  private isFinished = false;

  constructor(readonly signal: AbortSignal | undefined) {
    this.ended = this.controller.signal;
    if (signal?.aborted) this.controller.abort(signal.reason);
    signal?.addEventListener('abort', this.passOn);
    offerEvidence(this);
  }

  get isWithdrawn(): boolean {
    return !this.cluster || (this.isFinished && !this.ended.aborted);
  }

  readonly html = (): string => this.cluster?.kafka.timeline('html') ?? '';

  cutShort(): string | undefined {
    if (this.isFinished || this.ended.aborted) return undefined;
    const activity = this.describe();
    this.controller.abort(new KafkaDoubleError('The test ended while explore() was running. Is an "await" missing?'));
    return activity;
  }

  finish(): void {
    this.isFinished = true;
    this.signal?.removeEventListener('abort', this.passOn);
  }

  private readonly passOn = (): void => {
    const reason = this.signal?.reason;
    // A runner that has timed out reports this very error.
    if (reason instanceof Error && /timed out/i.test(reason.message)) reason.message += `\n\n${this.describe()}`;
    this.controller.abort(reason);
  };

  private describe(): string {
    const lastRun = this.cluster ? ` In its last run:\n\n${this.cluster.describeActivity()}` : '';
    return `explore() was still running, and needs a longer timeout.${lastRun}`;
  }
}
