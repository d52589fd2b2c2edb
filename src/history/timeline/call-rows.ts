import { formatDuration } from '../../base/duration.js';
import type { CallEvent } from '../../base/events/call-events.js';
import type { Entry } from '../entries.js';
import { clientActor, type IdleRow, type Row, SLOW_MS } from './row.js';

type Steps = Partial<Record<CallEvent['change'], CallEvent & { readonly time: number }>>;

/** One line for each call to a server other than Kafka. */
export class CallRows {
  private readonly calls = new Map<number, Steps>();

  constructor(entries: readonly Entry[]) {
    for (const entry of entries) {
      const event = entry.kind === 'happening' ? entry.happening : undefined;
      if (event?.type !== 'call') continue;
      this.calls.set(event.call, { ...this.calls.get(event.call), [event.change]: { ...event, time: entry.time } });
    }
  }

  /** The line goes where the call took effect, if it did. */
  rowsAt(source: Entry, { call, change, process, label, server }: CallEvent, timeMs: number): (Row | IdleRow)[] {
    const steps = this.calls.get(call) ?? {};
    const { sent, applied, answered, cut } = steps;
    if (change !== (applied ?? sent ?? answered ?? cut)?.change) return [];
    const actor = clientActor(process);
    if (Object.values(steps).every(({ idle }) => idle)) return [{ timeMs, actor, idle: 'repeated call' }];
    const waitedMs = applied && sent ? applied.time - sent.time : 0;
    const laterMs = answered ? answered.time - source.time : 0;
    const notes = [
      ...(waitedMs >= SLOW_MS ? [` (sent ${formatDuration(waitedMs)} earlier)`] : []),
      ...(laterMs >= SLOW_MS ? [` (heard ${formatDuration(laterMs)} later)`] : []),
    ];
    const tone = cut || answered?.isError ? 'error' : 'plain';
    return [{ timeMs, actor, tone, text: `${label} -> ${outcomeOf(steps)}${notes.join('')}`, server, source }];
  }
}

function outcomeOf({ applied, answered, cut }: Steps): string {
  if (!applied) return answered ? `${answered.outcome}, not applied` : cut ? 'never applied' : 'no answer';
  if (applied.outcome === undefined) return 'no answer';
  if (!answered) return `${applied.outcome}, never heard`;
  return answered.outcome === applied.outcome
    ? applied.outcome
    : `${applied.outcome}, but it was told ${answered.outcome}`;
}
