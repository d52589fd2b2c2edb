import type { Clock, Owner } from '../../base/clock.js';

/** A broker answers a client that is over its quota at once, and then reads nothing more from it for a while. */
export class Muting {
  /** Present while the connection is muted. */
  private postponed: (() => void)[] | undefined;

  start(clock: Clock, owner: Owner, forMs: number, ended: () => void): void {
    const postponed: (() => void)[] = [];
    this.postponed = postponed;
    clock.deadline({ kind: 'timeout', delayMs: forMs, owners: () => [owner] }, () => {
      this.postponed = undefined;
      ended();
      for (const serve of postponed) serve();
    });
  }

  /** Tells whether `serve` was kept until the connection is read again. */
  postpones(serve: () => void): boolean {
    this.postponed?.push(serve);
    return this.postponed !== undefined;
  }
}
