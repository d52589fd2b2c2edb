import type { Clock, Timer } from '../../base/clock.js';
import type { Environment } from './environment.js';

/** One run of a node. Whatever was scheduled through it dies with it. */
export class Lifetime {
  readonly environment: Environment;
  private readonly endings = new Set<() => void>();
  private ended = false;

  constructor(outside: Environment) {
    const { clock } = outside;
    const scopedClock: Clock = {
      now: () => clock.now(),
      after: (delayMs, fire) => this.own((ownedFire) => clock.after(delayMs, ownedFire), fire),
      deadline: (options, fire) => this.own((ownedFire) => clock.deadline(options, ownedFire), fire),
      defer: (task) => clock.defer(this.guard(task)),
    };
    this.environment = {
      clock: scopedClock,
      random: outside.random,
      owners: outside.owners,
      groupDefaults: (groupId) => outside.groupDefaults?.(groupId),
      emit: (event) => outside.emit(event),
      steps: {
        pass: (step, proceed) => {
          if (this.alive) outside.steps.pass(step, this.guard(proceed));
        },
      },
    };
  }

  get alive(): boolean {
    return !this.ended;
  }

  /** Returns a function that stops listening. */
  onEnd(listener: () => void): () => void {
    this.endings.add(listener);
    return () => this.endings.delete(listener);
  }

  end(): void {
    this.ended = true;
    for (const listener of this.endings) listener();
    this.endings.clear();
  }

  private guard(task: () => void): () => void {
    return () => {
      if (this.alive) task();
    };
  }

  private own(start: (fire: () => void) => Timer, fire: () => void): Timer {
    if (this.ended) return { cancel() {} };
    const cancel = () => {
      this.endings.delete(cancel);
      timer.cancel();
    };
    const timer = start(() => {
      this.endings.delete(cancel);
      fire();
    });
    this.endings.add(cancel);
    return { cancel };
  }
}
