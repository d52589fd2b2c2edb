import type { Wire } from './wire.js';

/** What stands between a process and the cluster. */
export interface Path {
  /** False for a process in real time, whose answers go at once. */
  readonly isDelayed: boolean;
  afterRoundTrip(deliver: () => void): void;
}

/**
 * A child's connection, on which an answer takes a round trip as it does for a simulated process. The clock moves only
 * while the child is asleep, so no answer races with what its threads are doing.
 */
export class DelayedWire implements Wire {
  private inFlight = 0;

  constructor(
    private readonly wire: Wire,
    private readonly path: Path,
    private readonly isFull: () => boolean,
  ) {}

  write(pieces: readonly Buffer[], isIdle?: () => boolean): boolean {
    this.send(() => this.wire.write(pieces), isIdle);
    return !this.isFull();
  }

  setReading(reading: boolean): void {
    this.wire.setReading(reading);
  }

  close(): void {
    this.send(() => this.wire.close());
  }

  /** An empty poll or a heartbeat sets nothing off, and is not worth a step of its own. */
  private send(task: () => void, isIdle?: () => boolean): void {
    if (this.inFlight === 0 && (!this.path.isDelayed || isIdle?.())) return void task();
    this.inFlight++;
    this.path.afterRoundTrip(() => {
      this.inFlight--;
      task();
    });
  }
}
