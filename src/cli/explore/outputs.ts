import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { saveTimeline } from '../../api/evidence/timeline-file.js';
import type { Conclusion } from '../../explore/exploration.js';
import { realNow } from '../../sim/time/real-time.js';
import type { CommandLine } from '../command-line.js';
import { EXIT, type Terminal } from '../terminal.js';
import { UsageError } from '../usage-error.js';
import { junitOf } from './junit.js';
import { mistakeResult, type Result, resultOf } from './result.js';
import { textOf } from './text.js';

const EXIT_OF_STATUS = { passed: EXIT.ok, failed: EXIT.failed, error: EXIT.mistake };

/** Tells what came of the command, in each form that was asked for. */
export class Outputs {
  private readonly startedAt = realNow();

  constructor(
    private readonly line: CommandLine,
    private readonly terminal: Terminal,
  ) {
    // Now, so that a path that cannot be written costs no exploration, and no earlier result is left to mislead.
    for (const flag of ['json', 'junit', 'html'] as const) this.write(flag, () => '');
  }

  /** Gives the exit code. */
  tell(conclusion: Conclusion): number {
    const { line, terminal } = this;
    const result = resultOf(conclusion, this.seconds());
    this.writeResult(result);
    const html = () => conclusion.html('--replay ');
    this.write('html', html);
    const isSaved = line.has('html') || conclusion.report.failures.length === 0;
    const title = `${line.has('replay') ? 'replay' : 'explore'} ${conclusion.id}`;
    const note = isSaved ? undefined : saveTimeline(title, html);
    const text = [textOf(result, conclusion, line.has('replay')), ...(note ? [note] : [])].join('\n\n');
    const isStdoutTaken = [line.text('json'), line.text('junit'), line.text('html')].includes('-');
    if (result.status === 'error' || isStdoutTaken) terminal.warn(text);
    else terminal.print(text);
    return EXIT_OF_STATUS[result.status];
  }

  tellMistake(error: unknown): void {
    this.writeResult(mistakeResult(error, this.seconds()));
  }

  private seconds(): number {
    return Math.round((realNow() - this.startedAt) / 100) / 10;
  }

  private writeResult(result: Result): void {
    this.write('json', () => JSON.stringify(result, null, 2));
    this.write('junit', () => junitOf(result));
  }

  private write(flag: 'json' | 'junit' | 'html', content: () => string): void {
    const path = this.line.text(flag);
    if (path === undefined) return;
    const text = content();
    try {
      if (path !== '-') {
        mkdirSync(dirname(path), { recursive: true });
        writeFileSync(path, text && `${text}\n`);
      } else if (text !== '') this.terminal.print(text);
    } catch (error) {
      throw new UsageError(`--${flag}: cannot write ${path} (${Object(error).code}).`);
    }
  }
}
