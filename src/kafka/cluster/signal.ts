import type { Clock } from '../../base/clock.js';

/** Tells listeners that something changed: once for any number of changes, and never from inside one. */
export class Signal {
  private readonly listeners = new Set<() => void>();
  private raised = false;

  constructor(private readonly clock: Clock) {}

  /** Returns a function that stops listening. */
  listen(listener: () => void): () => void {
    this.listeners.add(listener);
    return () => this.listeners.delete(listener);
  }

  raise(): void {
    if (this.raised || this.listeners.size === 0) return;
    this.raised = true;
    this.clock.defer(() => {
      this.raised = false;
      for (const listener of [...this.listeners]) if (this.listeners.has(listener)) listener();
    });
  }
}
