import { inspect } from 'node:util';
import { KafkaDoubleError } from '../base/errors.js';
import { CommandLine } from './command-line.js';
import { helpText } from './flags.js';
import { packageVersion } from './package-version.js';
import type { Terminal } from './terminal.js';
import { UsageError } from './usage-error.js';

const EXIT = { ok: 0, failed: 1, badUsage: 2 };

/** Runs the command to its end, and gives the exit code. */
export async function main(args: readonly string[], terminal: Terminal): Promise<number> {
  try {
    await run(new CommandLine(args), terminal);
    return EXIT.ok;
  } catch (error) {
    terminal.warn(`kafka-double: ${error instanceof KafkaDoubleError ? error.message : inspect(error)}`);
    return error instanceof UsageError ? EXIT.badUsage : EXIT.failed;
  }
}

async function run(line: CommandLine, terminal: Terminal): Promise<void> {
  const [command, extra] = line.words;
  if (line.has('help') || command === 'help') return terminal.print(helpText());
  if (line.has('version') && extra === undefined) return terminal.print(packageVersion());
  if (command === undefined) throw new UsageError(`Name the command.\n\n${helpText()}`);
  if (command !== 'serve') throw new UsageError(`There is no command "${command}". The only one is serve.`);
  if (extra !== undefined) {
    const meant = line.has('version') ? 'kafka-version' : extra.endsWith('.properties') && 'config-file';
    const advice = meant ? `Did you mean --${meant} ${extra}?` : 'See --help.';
    throw new UsageError(`serve takes only flags, but got "${extra}". ${advice}`);
  }
  // Not before, so that --help need not load a broker.
  const { serve } = await import('./serve.js');
  await serve(line, terminal);
}
