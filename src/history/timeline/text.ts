import { counted, printable } from '../words.js';
import { formatTime, type Lull, type Timeline } from './fold.js';
import type { Row, Tone } from './row.js';

const TAIL_ROWS = 14;
const MAX_NAME_WIDTH = 24;
const MARKS: Readonly<Record<Tone, string>> = {
  plain: '  ',
  state: '  ',
  error: ' x',
  rebalance: '~~',
  fault: '!!',
  warning: '??',
};

export function textTimeline({ rows, folded, leftConnected }: Timeline): string {
  const lines = rows.length > 0 ? formatRows(rows, spansBrokers(rows)) : ['Nothing happened.'];
  if (folded) lines.push(`Also folded: ${folded}`);
  if (leftConnected) lines.push(printable(`Still connected when the cluster stopped: ${leftConnected}`));
  return lines.join('\n');
}

export function textTail({ rows }: Timeline): string {
  if (rows.length === 0) return 'Nothing happened.';
  const earlier = rows.length - TAIL_ROWS;
  const lines = formatRows(rows.slice(-TAIL_ROWS), spansBrokers(rows));
  if (earlier > 0) lines.unshift(`(${counted(earlier, 'earlier line')} in kafka.timeline())`);
  return lines.join('\n');
}

function spansBrokers(rows: readonly (Row | Lull)[]): boolean {
  return rows.some((row) => 'broker' in row && row.broker !== 1);
}

function formatRows(rows: readonly (Row | Lull)[], namesBrokers: boolean): string[] {
  const widest = (width: (row: Row) => number) =>
    rows.reduce((max, row) => ('lull' in row ? max : Math.max(max, width(row))), 0);
  const timeWidth = widest(({ timeMs }) => formatTime(timeMs).length);
  const nameWidth = Math.min(
    MAX_NAME_WIDTH,
    widest(({ actor }) => printable(actor.name).length),
  );
  return rows.map((row) => {
    if ('lull' in row) return printable(`${''.padEnd(timeWidth + nameWidth + 6)}... ${row.lull}`);
    const name = printable(row.actor.name).padEnd(nameWidth);
    const peer = row.server ?? (namesBrokers ? row.broker : undefined);
    const broker = peer === undefined ? '' : printable(`  @${peer}`);
    return `${formatTime(row.timeMs).padStart(timeWidth)}  ${name} ${MARKS[row.tone]} ${printable(row.text)}${broker}`;
  });
}
