import type { LogOptions } from './log-options.js';

/**
 * How much of a log has reached the disk. Kafka's flusher wakes every `log.flush.scheduler.interval.ms` and flushes the
 * logs whose `flush.ms` has passed. This works out afterwards whether it did, so it needs no timer.
 */
export class RecoveryPoint {
  private flushedOffset = 0;
  private flushedAt: number;
  private checkedAt: number;

  constructor(
    private readonly options: LogOptions,
    private readonly openedAt: number,
  ) {
    this.flushedAt = openedAt;
    this.checkedAt = openedAt;
  }

  /** Call it before the log's end moves. Gives the offset below which all is flushed. */
  catchUp(endOffset: number): number {
    const now = this.options.clock.now();
    if (endOffset > this.flushedOffset && now > this.checkedAt) {
      const intervalMs = Math.max(1, this.options.brokerConfig.get('log.flush.scheduler.interval.ms'));
      const dueAt = Math.max(this.flushedAt + this.options.config().get('flush.ms'), this.checkedAt + 1);
      const wokeAt = this.openedAt + Math.ceil((dueAt - this.openedAt) / intervalMs) * intervalMs;
      if (wokeAt <= now) this.flush(endOffset, wokeAt);
    }
    this.checkedAt = now;
    return this.flushedOffset;
  }

  appended(endOffset: number): void {
    if (endOffset - this.flushedOffset >= this.options.config().get('flush.messages')) this.flush(endOffset);
  }

  flush(offset: number, at = this.options.clock.now()): void {
    this.flushedOffset = offset;
    this.flushedAt = at;
  }

  truncateTo(offset: number): void {
    this.flushedOffset = Math.min(this.flushedOffset, offset);
  }
}
