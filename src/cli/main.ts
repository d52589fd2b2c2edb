import { inspect } from 'node:util';
import { KafkaDoubleError } from '../base/errors.js';
import { CommandLine } from './command-line.js';
import { helpText, isCommand } from './flags.js';
import { packageVersion } from './package-version.js';
import { EXIT, type Terminal } from './terminal.js';
import { UsageError } from './usage-error.js';

/** Runs the command to its end, and gives the exit code. */
export async function main(args: readonly string[], terminal: Terminal): Promise<number> {
  try {
    return await run(new CommandLine(args), terminal);
  } catch (error) {
    terminal.warn(`kafka-double: ${error instanceof KafkaDoubleError ? error.message : inspect(error)}`);
    // From these two, a failure always means a finding.
    const isJudge = args[0] === 'explore' || args[0] === 'conformance';
    return error instanceof UsageError || isJudge ? EXIT.mistake : EXIT.failed;
  }
}

async function run(line: CommandLine, terminal: Terminal): Promise<number> {
  const [command, extra = line.rest[0]] = line.words;
  const show = (text: string) => {
    terminal.print(text);
    return EXIT.ok;
  };
  if (command === 'help') return show(helpText(isCommand(extra) ? extra : undefined));
  if (line.has('help')) return show(helpText(isCommand(command) ? command : undefined));
  if (line.has('version') && extra === undefined) return show(packageVersion());
  if (command === undefined) throw new UsageError(`Name the command.\n\n${helpText()}`);
  if (!isCommand(command))
    throw new UsageError(`There is no command "${command}". There are conformance, explore and serve.`);
  // Not before, so that --help need not load a broker.
  if (command === 'explore') return (await import('./explore/explore-command.js')).exploreCommand(line, terminal);
  if (command === 'conformance')
    return (await import('./conformance/conformance-command.js')).conformanceCommand(line, terminal);
  if (extra !== undefined) {
    const meant = line.has('version') ? 'kafka-version' : extra.endsWith('.properties') && 'config-file';
    const advice = meant ? `Did you mean --${meant} ${extra}?` : 'See --help.';
    throw new UsageError(`serve takes only flags, but got "${extra}". ${advice}`);
  }
  await (await import('./serve.js')).serve(line, terminal);
  return EXIT.ok;
}
