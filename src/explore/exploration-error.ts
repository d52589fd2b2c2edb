import { KafkaDoubleError } from '../base/errors.js';
import { counted } from '../history/words.js';
import { LEAKED_STATE } from './search.js';
import type { Failure, Report } from './types.js';

const TIMELINE_LINES = 60;
const OTHER_FAILURES_SHOWN = 10;

/** A scenario failed under `explore`. */
export class ExplorationError extends KafkaDoubleError {
  override name = 'ExplorationError';

  constructor(readonly report: Report) {
    super(describeReport(report));
    // A runner would print all of it again, timelines included.
    Object.defineProperty(this, 'report', { enumerable: false });
  }
}

function describeReport({ failures, runs, caveats }: Report): string {
  const [first, ...others] = failures;
  if (!first) return 'The exploration found no failure.';
  const sections = [
    `The scenario fails ${circumstances(first)}.${caveats.includes(LEAKED_STATE) ? ` ${LEAKED_STATE}` : ''}`,
    indent(explain(first.error)),
    `Timeline:\n${indent(shorten(first.timeline))}`,
    `Replay it:\n  KAFKA_DOUBLE_REPLAY=${first.replay}`,
  ];
  if (others.length > 0) {
    const shown = others
      .slice(0, OTHER_FAILURES_SHOWN)
      .map((other) => `  ${circumstances(other)}\n    ${other.replay}`);
    const rest = others.length > shown.length ? `\n  and ${others.length - shown.length} more, in error.report` : '';
    sections.push(
      `It fails in ${counted(failures.length, 'way')} in ${counted(runs, 'run')}. Also:\n${shown.join('\n')}${rest}`,
    );
  }
  return sections.join('\n\n');
}

function circumstances({ faults }: Failure): string {
  return faults.length === 0 ? 'with no fault at all' : `when ${faults.join(', and then ')}`;
}

/** The timeline follows, so the error's own last events are left out. The output of processes, before them, stays. */
function explain(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  // The message may quote what a process printed, with stack traces of its own.
  const frames = error.stack?.replace(error.message, '').split('\n');
  const place = frames?.find((line) => /^\s+at /.test(line) && !/node_modules|[ (]node:/.test(line));
  const message = error.message.replace(/\n+Last events:[\s\S]*/, '');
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
