import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { basename, extname } from 'node:path';
import { InvalidOptionError } from '../../base/errors.js';
import { isNode } from '../../sim/children/equip.js';
import { findEntry } from '../../sim/loader/entry.js';
import { LOADER_FLAG } from '../../sim/loader/flags.js';
import type { CommandLine } from '../command-line.js';
import { UsageError } from '../usage-error.js';
import type { AppSetup } from './app-scenario.js';

const EXAMPLE = 'kafka-double explore --input orders=orders.jsonl -- node main.js';
/** With these Node runs something other than the file, or does not end. */
const UNUSABLE_FLAG = /^(-[eipc]|--(eval|print|check|interactive|watch|inspect|test|run)\b.*)$/;
const SCRIPT = /\.([cm]?[jt]s|py|rb|php|pl|sh|jar|java|go|dll)$/;

/** `execArgv` are the flags that Node is to have. */
type Command = Pick<AppSetup, 'command' | 'name' | 'args'> & { execArgv: string[] };

/** What follows `--`. */
export function readCommand({ words, rest }: CommandLine): Command {
  const [program, ...args] = rest;
  if (words.length > 1 || program === undefined)
    throw new UsageError(`Give the app's command after --, as in: ${EXAMPLE}`);
  if (isNode(program)) return readNodeCommand(args);
  const script = args.find((arg) => SCRIPT.test(arg) && existsSync(arg));
  return { command: { program }, name: nameOf(script ?? program), args, execArgv: [] };
}

function readNodeCommand(words: readonly string[]): Command {
  const at = words.findIndex((word, index) => !word.startsWith('-') && !takesValue(words[index - 1] ?? ''));
  const execArgv = words.slice(0, at < 0 ? undefined : at);
  const unusable = execArgv.find((flag) => UNUSABLE_FLAG.test(flag));
  if (unusable) throw new UsageError(`Leave out Node's flag ${unusable}, and give the app's entry file.`);
  if (at < 0) throw new UsageError(`Give the app's entry file, as in: ${EXAMPLE}`);
  try {
    const { path: file } = findEntry(String(words[at]), process.cwd());
    return { command: { file }, name: nameOf(file), args: words.slice(at + 1), execArgv };
  } catch (error) {
    throw error instanceof InvalidOptionError
      ? new UsageError(`There is no file ${words[at]} in ${process.cwd()}.`)
      : error;
  }
}

/** Whether the next word belongs to this flag, as in `--env-file .env`. Each release of Node has more of those. */
function takesValue(flag: string): boolean {
  if (LOADER_FLAG.test(flag)) return true;
  return /^--[\w-]+$/.test(flag) && execFileSync(process.execPath, ['--help']).includes(` ${flag}=...`);
}

function nameOf(path: string): string {
  return basename(path, extname(path));
}
