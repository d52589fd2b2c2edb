import type { Event } from '../../base/events/events.js';
import type { Entry, Recording } from '../entries.js';
import { foldTimeline, formatTime } from '../timeline/fold.js';
import { type Actor, brokerActor, type Row, serverActor, type Tone } from '../timeline/row.js';
import { toEvent } from '../to-events.js';
import { printable } from '../words.js';

export interface PageRow {
  readonly time: string;
  readonly tone: Tone | 'lull';
  readonly text: string;
  /** Indexes of lanes: whose line it is, and the broker or server that was asked. */
  readonly lane?: number;
  readonly peer?: number;
  /** The lanes whose process or broker is down once this has happened. */
  readonly down: readonly number[];
  readonly events: readonly Event[];
}

export interface PageData {
  readonly lanes: readonly Actor[];
  readonly rows: readonly PageRow[];
  readonly notes: readonly string[];
}

const LANE_ORDER: readonly Actor['kind'][] = ['test', 'client', 'broker', 'server', 'cluster'];
const GOES_DOWN = ['crashed', 'exited', 'threw', 'paused', 'stopped'];
const COMES_UP = ['started', 'resumed', 'restarted'];

const keyOf = ({ kind, name }: Actor) => `${kind} ${name}`;

export function toPageData(recording: Recording): PageData {
  const { rows, folded, leftConnected } = foldTimeline(recording);
  const lanes = lanesOf(rows.filter((row) => 'actor' in row));
  const indexes = new Map(lanes.map((actor, index) => [keyOf(actor), index]));
  const laneOf = (actor: Actor) => indexes.get(keyOf(actor)) ?? 0;
  const eventsOf = eventFinder(recording);
  let down: number[] = [];
  return {
    lanes: lanes.map(({ kind, name }) => ({ kind, name: printable(name) })),
    rows: rows.map((row): PageRow => {
      if ('lull' in row) return { time: '', tone: 'lull', text: printable(row.lull), down, events: [] };
      const lane = laneOf(row.actor);
      const [peer] = peersOf(row);
      const change = lifeChange(row);
      if (GOES_DOWN.includes(change)) down = [...down, lane];
      if (COMES_UP.includes(change)) down = down.filter((other) => other !== lane);
      return {
        time: formatTime(row.timeMs),
        tone: row.tone,
        text: printable(row.text),
        lane,
        ...(peer && { peer: laneOf(peer) }),
        down,
        events: eventsOf(row.source),
      };
    }),
    notes: [
      ...(folded ? [`Also folded: ${folded}`] : []),
      ...(leftConnected ? [printable(`Still connected when the cluster stopped: ${leftConnected}`)] : []),
    ],
  };
}

function peersOf({ broker, server, source }: Row): Actor[] {
  if (source?.kind === 'happening' && source.happening.type === 'registry') return [serverActor('schema registry')];
  if (server !== undefined) return [serverActor(server)];
  return broker === undefined ? [] : [brokerActor(broker)];
}

function lanesOf(rows: readonly Row[]): Actor[] {
  const actors = rows.flatMap((row) => [row.actor, ...peersOf(row)]);
  const distinct = [...new Map(actors.map((actor) => [keyOf(actor), actor])).values()];
  return LANE_ORDER.flatMap((kind) => {
    const lanes = distinct.filter((actor) => actor.kind === kind);
    return kind === 'broker' ? lanes.sort((a, b) => a.name.localeCompare(b.name, 'en', { numeric: true })) : lanes;
  });
}

function lifeChange({ source }: Row): string {
  const event = source?.kind === 'happening' ? source.happening : undefined;
  return event?.type === 'process' || event?.type === 'machine' ? event.change : '';
}

/** What the entries of one exchange, or of one call, share. */
function keyOfEntry(entry: Entry): object | number {
  if ('exchange' in entry) return entry.exchange;
  return entry.kind === 'happening' && entry.happening.type === 'call' ? entry.happening.call : entry;
}

/** The events behind a line: one, or all those of its exchange or call. */
function eventFinder({ entries, topicName }: Recording): (source: Entry | undefined) => Event[] {
  const siblings = new Map<object | number, Entry[]>();
  for (const entry of entries) siblings.set(keyOfEntry(entry), [...(siblings.get(keyOfEntry(entry)) ?? []), entry]);
  return (source) => {
    const related = source ? (siblings.get(keyOfEntry(source)) ?? []) : [];
    return related.flatMap((entry) => (entry.kind === 'own-call' ? [] : toEvent(entry, topicName)));
  };
}
