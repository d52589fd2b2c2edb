import type { Clock, Timer } from '../base/clock.js';
import type { Actor, Failure, Interception } from './operation.js';

/** What effects need of the cluster. */
export interface EffectHost {
  readonly clock: Clock;
  /** A process can do nothing more from the moment of this call. Resolves once the actor is gone. */
  kill(actor: Actor): Promise<unknown>;
  /** Runs a task as part of the cluster, at once. */
  act(task: () => void): void;
  /** Fails the test: every wait, and `stop()`. */
  fail(error: unknown): void;
}

/**
 * Kills `actor` while an operation waits. Once it is gone, the operation goes on if it can without it, and its
 * connection closes if not. With `cutReason` the connection closes at once instead.
 */
export function crash(host: EffectHost, at: Interception, actor: Actor, cutReason?: string): void {
  const gone = host.kill(actor);
  const settle = () => {
    if (at.operation.survivesCrash(actor, at.phase)) at.proceed();
    else disconnect(at, `a crash at ${at.operation.name}`);
  };
  if (cutReason !== undefined) disconnect(at, cutReason);
  gone.then(cutReason === undefined ? () => host.act(settle) : undefined, host.fail);
}

export function disconnect({ channel }: Interception, reason: string): void {
  channel.disconnect(reason);
}

/** Before an operation is applied, the part that fails is left out. After, all of it was applied. */
export function fail(at: Interception, failure: Failure): void {
  at.operation.fail(failure, at);
}

/** An operation that is kept waiting. It goes on once at most, however often it is released. */
export class Hold {
  private timer: Timer | undefined;
  private isOver = false;

  constructor(
    readonly at: Interception,
    private readonly onRelease?: (hold: Hold) => void,
  ) {}

  /** Whether only a call of `release` can end it, and someone would notice. */
  get isBlocking(): boolean {
    return !this.isOver && this.timer === undefined && this.at.operation.isObservable(this.at.phase);
  }

  /** Makes it a delay, which runs in the time of the operation's owner. */
  releaseAfter(clock: Clock, delayMs: number): void {
    const { owner } = this.at.operation;
    const release = () => this.release();
    this.timer = owner
      ? clock.deadline({ kind: 'timeout', delayMs, owners: () => [owner] }, release)
      : clock.after(delayMs, release);
  }

  /** Lets the operation go on, or fails it instead. */
  release(failure?: Failure): void {
    if (this.isOver) return;
    this.isOver = true;
    this.timer?.cancel();
    this.onRelease?.(this);
    if (failure) fail(this.at, failure);
    else this.at.proceed();
  }
}
