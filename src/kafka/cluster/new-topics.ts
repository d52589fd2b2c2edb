import type { Clock, Owner, Timer } from '../../base/clock.js';
import type { Uuid } from '../protocol/tables.js';

/** Kafka takes 24 to 79 ms. */
const APPEARS_AFTER_MS = 50;
const IN_REAL_TIME: Owner = { presence: 'connected' };

/** Topics that the controller has created on first use, and that brokers do not describe yet. */
export class NewTopics {
  private readonly timers = new Map<Uuid, Timer[]>();

  constructor(private readonly clock: Clock) {}

  hides(topicId: Uuid): boolean {
    return this.timers.has(topicId);
  }

  /** The cluster's clock may stand still while a client lives in real time, so for such a one real time counts too. */
  hide(topicId: Uuid, askedBy: Owner['presence']): void {
    const show = () => this.show(topicId);
    const timers = [this.clock.after(APPEARS_AFTER_MS, show)];
    if (askedBy !== 'simulated') {
      timers.push(
        this.clock.deadline({ kind: 'session', delayMs: APPEARS_AFTER_MS, owners: () => [IN_REAL_TIME] }, show),
      );
    }
    this.timers.set(topicId, timers);
  }

  show(topicId: Uuid): void {
    for (const timer of this.timers.get(topicId) ?? []) timer.cancel();
    this.timers.delete(topicId);
  }

  showAll(): void {
    for (const topicId of this.timers.keys()) this.show(topicId);
  }
}
