import { type Chore, ChoreTimer } from './chore-timer.js';
import type { Replica } from './replica.js';

const NEVER = Number.POSITIVE_INFINITY;

/** Retention and compaction of one replica's log. Each replica does its own. */
export class Housekeeping {
  private readonly timers: readonly ChoreTimer[];

  constructor(replica: Replica) {
    this.timers = [retentionCheck(replica), cleaner(replica)].map((chore) => new ChoreTimer(replica.node.clock, chore));
    replica.changed.listen(() => this.reconsider());
    this.reconsider();
  }

  reconsider(): void {
    for (const timer of this.timers) timer.reconsider();
  }

  end(): void {
    for (const timer of this.timers) timer.end();
  }
}

/** It leaves compacted logs to the cleaner, even where that is turned off. */
function retentionCheck(replica: Replica): Chore {
  const { node, log } = replica;
  return {
    /**
     * The very first check is left out. It comes after 30 s, within the minute that a matcher runs on, and would take
     * records with old timestamps from a test that on a real broker is over long before.
     */
    roundFrom(time) {
      const firstAt = node.replicas.startedAt + node.config.get('log.initial.task.delay.ms');
      return roundAfter(firstAt, node.config.get('log.retention.check.interval.ms'), time);
    },
    dueAt: () => (log.isCompacted ? NEVER : log.expiresAt),
    run() {
      if (!log.isCompacted) deleteExpired(replica);
    },
  };
}

function cleaner(replica: Replica): Chore {
  const { node, log } = replica;
  const isInCharge = () => log.isCompacted && node.config.get('log.cleaner.enable');
  return {
    roundFrom: (time) => roundAfter(node.replicas.startedAt, node.config.get('log.cleaner.backoff.ms'), time),
    dueAt: () => (isInCharge() ? Math.min(log.nextCleaningAt, log.expiresAt) : NEVER),
    run() {
      if (!isInCharge()) return;
      if (log.nextCleaningAt <= node.clock.now()) log.clean();
      deleteExpired(replica);
    },
  };
}

/** The first round after the one at `startAt` that is not before `time`. */
function roundAfter(startAt: number, intervalMs: number, time: number): number {
  const stepMs = Math.max(1, intervalMs);
  return startAt + Math.max(1, Math.ceil((time - startAt) / stepMs)) * stepMs;
}

function deleteExpired({ log, changed, leadership }: Replica): void {
  const { logStartOffset } = log;
  log.deleteExpiredSegments();
  if (log.logStartOffset === logStartOffset) return;
  changed.raise();
  leadership?.reconsider();
}
