import { formatDuration } from '../../base/duration.js';
import type { ConnectionEvent } from '../../base/events/wire-events.js';
import type { Entry, Exchange, ExchangeEntry, HappeningEntry, OwnCallEntry, Recording } from '../entries.js';
import { isIdle } from '../idle.js';
import { errorCodesIn } from '../parts.js';
import { whoIs } from '../words.js';
import { Bookkeeping } from './bookkeeping.js';
import { CallRows } from './call-rows.js';
import { describeCall, describeExchange } from './describe-exchange.js';
import { describeHappening } from './describe-happening.js';
import { Repeats } from './repeats.js';
import { CLUSTER, clientActor, type IdleRow, type Row, SLOW_MS, TEST } from './row.js';
import { findSilences } from './silences.js';

/** What the network gives as the reason when it cuts a client off at the end. */
export const LEFT_CONNECTED = 'still connected when the cluster stopped';

const OWN_VERBS: Readonly<Record<string, string>> = { Produce: 'append', OffsetCommit: 'setOffsets' };

export interface Rows {
  readonly rows: readonly (Row | IdleRow)[];
  readonly leftConnected: readonly ConnectionEvent[];
}

export function toRows(recording: Recording): Rows {
  const builder = new RowBuilder(recording);
  const silences = findSilences(recording);
  for (const entry of recording.entries) {
    builder.add(entry);
    for (const line of silences.get(entry) ?? [])
      builder.rows.push({ ...line, timeMs: entry.time - recording.startTime });
  }
  return builder;
}

class RowBuilder implements Rows {
  readonly rows: (Row | IdleRow)[] = [];
  readonly leftConnected: ConnectionEvent[] = [];
  private readonly repeats: Repeats;
  private readonly calls: CallRows;
  private readonly times = new Map<Exchange, { request?: number; applied?: number; response?: number }>();
  private readonly ended = new Set<string | undefined>();
  private readonly closedConnections = new Set<number>();
  private readonly bookkeeping = new Bookkeeping();

  constructor(private readonly recording: Recording) {
    this.calls = new CallRows(recording.entries);
    this.repeats = new Repeats(recording.topicName);
    for (const entry of recording.entries) {
      if ('exchange' in entry)
        this.times.set(entry.exchange, { ...this.times.get(entry.exchange), [entry.kind]: entry.time });
    }
  }

  add(entry: Entry): void {
    const timeMs = entry.time - this.recording.startTime;
    if (entry.kind === 'happening') this.addHappening(entry, timeMs);
    else if (entry.kind === 'own-call') this.addOwnCall(entry, timeMs);
    else this.addExchange(entry, timeMs);
  }

  private addExchange(entry: ExchangeEntry, timeMs: number): void {
    const { exchange } = entry;
    const { link, request, outcome, response } = exchange;
    const { request: sent = entry.time, applied, response: heard } = this.times.get(exchange) ?? {};
    const landed = applied ?? heard ?? sent;
    const isPoll = request.api === 'Fetch' || request.api === 'ShareFetch';
    // One line stands for both halves, so one that waited goes where it took effect.
    const waited = (isPoll || landed - sent >= SLOW_MS) && (applied ?? heard) !== undefined;
    if (entry.kind !== (!waited ? 'request' : applied === undefined ? 'response' : 'applied')) return;
    // A long poll outlives the client that hung up on it.
    if (isPoll && this.closedConnections.has(link.id)) return;

    const actor = clientActor(whoIs(link, request.clientId));
    const answer = response ?? outcome;
    if (isIdle(request, answer) || (response && this.repeats.isOldNews(actor.name, request, response))) {
      this.rows.push({ timeMs, actor, idle: request.api });
      return;
    }
    let text = describeExchange(exchange, this.recording.topicName);
    if (waited && !isPoll) text += ` (sent ${formatDuration(landed - sent)} earlier)`;
    if (heard !== undefined && heard - landed >= SLOW_MS) text += ` (heard ${formatDuration(heard - landed)} later)`;
    const tone = errorCodesIn(answer).length > 0 ? 'error' : 'plain';
    this.rows.push({ timeMs, actor, tone, text, broker: link.broker, source: entry });
  }

  private addOwnCall(entry: OwnCallEntry, timeMs: number): void {
    const { request, response } = entry;
    const verb = OWN_VERBS[request.api] ?? request.api;
    // Handles retry by themselves, and only the attempt that worked is of interest.
    if (errorCodesIn(response).length > 0) return;
    const { asked, answered } = describeCall(request, response, this.recording.topicName);
    this.rows.push({ timeMs, actor: TEST, tone: 'plain', text: `${verb} ${asked} -> ${answered}`, source: entry });
  }

  private addHappening(entry: HappeningEntry, timeMs: number): void {
    const event = entry.happening;
    if ('api' in event) return;
    if (event.type === 'call') return void this.rows.push(...this.calls.rowsAt(entry, event, timeMs));
    if (event.type === 'process' && event.change === 'started') this.ended.delete(event.process);
    if (event.type === 'process' && ['crashed', 'exited', 'threw'].includes(event.change))
      this.ended.add(event.process);
    if (event.type === 'connection' && event.change !== 'opened') this.closedConnections.add(event.connection);
    if (event.type === 'connection' && event.reason === LEFT_CONNECTED) {
      this.leftConnected.push(event);
      return;
    }
    if (event.type === 'connection' && (event.change !== 'cut' || this.ended.has(event.process))) return;
    const news = this.bookkeeping.newsIn(event, timeMs);
    if (news) this.rows.push({ ...describeHappening(news), timeMs, source: entry });
    else if (event.type === 'partition') this.rows.push({ timeMs, actor: CLUSTER, idle: 'partition change' });
  }
}
