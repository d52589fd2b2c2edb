import type { FaultControl } from '../../api/views.js';
import { KafkaDoubleError } from '../../base/errors.js';
import type { ProcessEvent } from '../../base/events/events.js';
import { printable } from '../../history/words.js';

/** As Kubernetes backs off, but sooner. Ten restarts then outlast a stale lock of five minutes. */
const RESTART_DELAY_MS = { first: 1000, longest: 60_000 };
const MOST_RESTARTS = 10;

/** A process ends again after each start, though the faults are over. */
export class CrashLoopError extends KafkaDoubleError {
  override name = 'CrashLoopError';

  constructor(
    readonly process: string,
    cause: unknown,
  ) {
    const text = cause instanceof KafkaDoubleError ? cause.message : ((cause as Error | undefined)?.stack ?? cause);
    const last = cause === undefined ? 'It exits with 0.' : `The last time:\n${text}`;
    super(`${printable(process)} has ended after each of ${MOST_RESTARTS} restarts. ${last}`, { cause });
  }
}

/** Starts a service again however it ends, and a job unless it has finished. */
export class Supervisor {
  /** By process, since the last fault ended. */
  private readonly restarts = new Map<string, number>();

  constructor(
    private readonly control: FaultControl,
    private readonly isJob: (process: string) => boolean,
  ) {}

  faultEnded(): void {
    this.restarts.clear();
  }

  /** Gives the restart, if one is due. During a fault a process has reason to fail, however often. */
  ended({ process, change }: ProcessEvent, isDuringFault: boolean): (() => Promise<void>) | undefined {
    const start = this.control.latestStart(process);
    const hasFinished = change === 'exited' && start?.ending?.code === 0 && this.isJob(process);
    if (!start || start.isRetired || start.revival || hasFinished) return undefined;
    const restarts = this.restarts.get(process) ?? 0;
    this.restarts.set(process, restarts + 1);
    if (restarts >= MOST_RESTARTS && !isDuringFault) {
      start.isObserved = true;
      return () => Promise.reject(new CrashLoopError(process, start.ending?.error));
    }
    const delayMs = Math.min(RESTART_DELAY_MS.first * 2 ** restarts, RESTART_DELAY_MS.longest);
    if (isDuringFault) this.control.excuse(delayMs);
    return () => this.control.restart(process, delayMs);
  }
}
