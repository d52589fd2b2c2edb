import { KafkaDoubleError } from '../../base/errors.js';
import { counted } from '../../history/words.js';
import { isAppFrame } from '../../sim/node/call-sites.js';
import { LEAKED_STATE } from '../search.js';
import type { Failure, Finding, Report } from '../types.js';
import { partsOf } from './error-parts.js';

const TIMELINE_LINES = 60;
export const REPLAYED = 'Only one run was replayed.';

/** A scenario failed under `explore`. */
export class ExplorationError extends KafkaDoubleError {
  override name = 'ExplorationError';

  /** `remarks` say what was left out. */
  constructor(
    readonly report: Report,
    remarks: readonly string[] = [],
  ) {
    super(describeReport(report, remarks));
    // A runner would print all of it again, timelines included.
    Object.defineProperty(this, 'report', { enumerable: false });
  }
}

function describeReport({ failures: [first], findings, runs, caveats }: Report, remarks: readonly string[]): string {
  if (!first) return remarks.join('\n\n') || 'The exploration found no failure.';
  const open = first.faults.length > 0 ? findings.filter(({ isAccepted }) => !isAccepted) : [];
  // An id is made with the help of the undisturbed run, which a replay lacks.
  const hasIds = !caveats.includes(REPLAYED);
  const list = (finding: Finding, index: number) =>
    `${index + 1}. ${describeFinding(finding, hasIds, `Replay: KAFKA_DOUBLE_REPLAY=${finding.failures[0]?.replay}`)}`;
  return [
    ...(open.length > 1
      ? [`${counted(open.length, 'finding')} in ${counted(runs, 'run')}.`, ...open.map(list)]
      : open.map((finding) => describeFinding(finding, hasIds))),
    ...remarks,
    `The scenario fails ${circumstances(first)}.${caveats.includes(LEAKED_STATE) ? ` ${LEAKED_STATE}` : ''}`,
    indent(explain(first.error)),
    `Timeline:\n${indent(shorten(first.timeline))}`,
    `Replay it:\n  KAFKA_DOUBLE_REPLAY=${first.replay}`,
  ].join('\n\n');
}

function describeFinding(
  { id, summary, appError, remedy, link, failures: { length } }: Finding,
  hasId: boolean,
  ...more: string[]
): string {
  const others = length > 1 && `${counted(length - 1, 'more run')} ${length > 2 ? 'fail' : 'fails'} the same way.`;
  const lines = [
    appError,
    remedy,
    link && `More: ${link}`,
    [others, hasId && `Its id for \`accept\` is '${id}'.`].filter(Boolean).join(' '),
    ...more,
  ];
  return [summary, ...lines.flatMap((line) => (line ? `   ${line}` : []))].join('\n');
}

function circumstances({ faults }: Failure): string {
  return faults.length === 0 ? 'with no fault at all' : `when ${faults.join(', and then ')}`;
}

/** The timeline follows, so the error's own last events are left out. The output of processes, before them, stays. */
export function explain(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  // The message may quote what a process printed, with stack traces of its own.
  const frames = error.stack?.replace(error.message, '').split('\n');
  // A file that does not compile has no frame. It stands above the error's name.
  const uncompiled = error.name === 'SyntaxError' && /^\S.*:\d+$/.test(frames?.[0] ?? '') && `    at ${frames?.[0]}`;
  const place = uncompiled || frames?.find((line) => /^\s+at /.test(line) && isAppFrame(line));
  const reasons = partsOf(error)?.filter((part) => !error.message.includes(part)) ?? [];
  const message = [error.message.replace(/\n+Last events:[\s\S]*/, ''), ...reasons].join('\n');
  return place === undefined || error instanceof KafkaDoubleError ? message : `${message}\n${place}`;
}

/** Keeps what led up to the first fault and followed it, and the end. */
function shorten(timeline: string): string {
  const lines = timeline.split('\n');
  if (lines.length <= TIMELINE_LINES) return timeline;
  const third = TIMELINE_LINES / 3;
  const start = Math.max(
    0,
    Math.min(lines.findIndex((line) => line.includes('explore: ')) - third, lines.length - TIMELINE_LINES),
  );
  const gap = (count: number) => (count > 0 ? [`… ${counted(count, 'line')} more in error.report`] : []);
  const middle = lines.slice(start, start + 2 * third);
  return [...gap(start), ...middle, ...gap(lines.length - start - TIMELINE_LINES), ...lines.slice(-third)].join('\n');
}

function indent(text: string): string {
  return text.replace(/^(?=.)/gm, '  ');
}
