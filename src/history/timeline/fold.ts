import { formatDuration } from '../../base/duration.js';
import type { ConnectionEvent } from '../../base/events/wire-events.js';
import { describeDropped } from '../dropped.js';
import type { Recording } from '../entries.js';
import { counted, listOf } from '../words.js';
import { type IdleRow, type Row, TEST } from './row.js';
import { toRows } from './rows.js';

/** Shorter lulls get no line of their own, or every other line would be one. */
const MIN_LULL_MS = 1000;

/** A stretch in which nothing but idle traffic passed. */
export interface Lull {
  readonly timeMs: number;
  readonly lull: string;
}

export interface Timeline {
  readonly rows: readonly (Row | Lull)[];
  /** What was folded away outside the lulls, if anything. */
  readonly folded: string | undefined;
  readonly leftConnected: string | undefined;
}

export function foldTimeline(recording: Recording): Timeline {
  const { rows, leftConnected } = toRows(recording);
  const shown: (Row | Lull)[] = [];
  const scattered: IdleRow[] = [];
  let idle: IdleRow[] = [];
  const { dropped, startTime } = recording;
  let sinceMs = dropped ? dropped.time - startTime : 0;
  if (dropped) shown.push({ timeMs: sinceMs, actor: TEST, tone: 'warning', text: describeDropped(dropped) });
  const endLull = (timeMs: number) => {
    if (idle.length > 0 && timeMs - sinceMs >= MIN_LULL_MS) {
      shown.push({ timeMs: sinceMs, lull: `${formatDuration(timeMs - sinceMs)} idle: ${countByActor(idle)}` });
    } else for (const row of idle) scattered.push(row);
    idle = [];
  };

  let run: { first: Row; count: number } | undefined;
  for (const row of rows) {
    if ('idle' in row) {
      idle.push(row);
      continue;
    }
    if (run && isRepeat(run.first, row)) {
      const span = row.timeMs > run.first.timeMs ? ` in ${formatDuration(row.timeMs - run.first.timeMs)}` : '';
      shown[shown.length - 1] = { ...run.first, text: `${row.text} (${++run.count} times${span})` };
      endLull(sinceMs);
    } else {
      endLull(row.timeMs);
      shown.push(row);
      run = { first: row, count: 1 };
    }
    sinceMs = row.timeMs;
  }
  endLull(recording.now() - startTime);
  return {
    rows: shown,
    folded: countByKind(scattered) || undefined,
    leftConnected: countByClient(leftConnected) || undefined,
  };
}

function isRepeat(a: Row, b: Row): boolean {
  return a.text === b.text && a.actor.name === b.actor.name && a.broker === b.broker && a.server === b.server;
}

function tally(names: readonly string[]): [string, number][] {
  const counts = new Map<string, number>();
  for (const name of names) counts.set(name, (counts.get(name) ?? 0) + 1);
  return [...counts];
}

function countByKind(rows: readonly IdleRow[]): string {
  const counts = tally(rows.map(({ idle }) => idle)).sort(([, a], [, b]) => b - a);
  // An API's name takes no plural.
  return counts.map(([kind, count]) => (kind.includes(' ') ? counted(count, kind) : `${count} ${kind}`)).join(', ');
}

function countByActor(rows: readonly IdleRow[]): string {
  const names = [...new Set(rows.map(({ actor }) => actor.name))];
  const counts = names.map((name) => `${name} ${countByKind(rows.filter(({ actor }) => actor.name === name))}`);
  return listOf(counts, 4, '; ');
}

function countByClient(connections: readonly ConnectionEvent[]): string {
  const names = connections.map(
    ({ clientId, process }) => `${clientId || '(no client id)'}${process ? ` in ${process}` : ''}`,
  );
  return tally(names)
    .map(([name, count]) => `${name} (${counted(count, 'connection')})`)
    .join(', ');
}

/** Seconds to the millisecond, and from ten minutes on with minutes and hours. */
export function formatTime(timeMs: number): string {
  if (timeMs < 600_000) return `${(timeMs / 1000).toFixed(3)}s`;
  const hours = Math.floor(timeMs / 3_600_000);
  const minutes = String(Math.floor(timeMs / 60_000) % 60);
  const seconds = ((timeMs % 60_000) / 1000).toFixed(3).padStart(6, '0');
  return `${hours > 0 ? `${hours}h${minutes.padStart(2, '0')}` : minutes}m${seconds}s`;
}
