import { parseArgs } from 'node:util';
import { nearest } from '../base/nearest.js';
import { COMMANDS, type Flag, type FlagName, isCommand } from './flags.js';
import { UsageError } from './usage-error.js';

const LAST_PORT = 65535;
const SHORT_NAMES: Partial<Record<string, string>> = { help: 'h', version: 'v', name: 't' };

/** The words and flags that were typed. Reading a flag checks its value. */
export class CommandLine {
  readonly words: string[] = [];
  /** What follows `--`. */
  readonly rest: string[];
  private readonly values = new Map<string, string[]>();
  private readonly flags: Readonly<Record<string, Flag>>;

  constructor(typed: readonly string[]) {
    const end = typed.includes('--') ? typed.indexOf('--') : typed.length;
    const args = typed.slice(0, end);
    this.rest = typed.slice(end + 1);
    this.flags = COMMANDS[isCommand(args[0]) ? args[0] : 'serve'].flags;
    const options = Object.entries(this.flags).map(([name, { value }]) => {
      const short = SHORT_NAMES[name];
      return [name, { type: value ? 'string' : 'boolean', ...(short && { short }) }] as const;
    });
    // Not strict, since Node's own messages do not say what would be right.
    const { tokens } = parseArgs({
      args,
      options: Object.fromEntries(options),
      strict: false,
      tokens: true,
    });
    for (const token of tokens) {
      if (token.kind === 'positional') this.words.push(token.value);
      if (token.kind !== 'option') continue;
      const isNextFlag = !token.inlineValue && token.value?.startsWith('--');
      this.add(token.name, token.rawName, isNextFlag ? undefined : token.value);
    }
  }

  has(name: FlagName): boolean {
    return this.values.has(name);
  }

  all(name: FlagName): string[] {
    return this.values.get(name) ?? [];
  }

  text(name: FlagName): string | undefined {
    return this.all(name)[0];
  }

  integer(name: FlagName, least: number, most?: number): number | undefined {
    const text = this.text(name);
    if (text === undefined) return undefined;
    const number = /^\d{1,15}$/.test(text) ? Number(text) : Number.NaN;
    if (number >= least && number <= (most ?? number)) return number;
    throw badValue(name, `a whole number from ${least} ${most === undefined ? 'up' : `to ${most}`}`, text);
  }

  port(name: FlagName): number | undefined {
    return this.integer(name, 0, LAST_PORT);
  }

  choice<T extends string>(name: FlagName, choices: readonly T[]): T | undefined {
    const text = this.text(name);
    const chosen = choices.find((choice) => choice === text);
    if (text === undefined || chosen !== undefined) return chosen;
    throw badValue(name, choices.join(' or '), text);
  }

  /** Each `KEY=VALUE`. Of two with one key, the later wins. */
  pairs(name: FlagName, example: string): Record<string, string> {
    const pairs = this.all(name).map((text) => {
      const [, key, value] = /^\s*([^=\s]+)\s*=(.*)$/s.exec(text) ?? [];
      if (key === undefined || value === undefined) throw badValue(name, `a pair such as ${example}`, text);
      return [key, value.trim()];
    });
    return Object.fromEntries(pairs);
  }

  private add(name: string, typed: string, value: string | undefined): void {
    const flag = Object.hasOwn(this.flags, name) ? this.flags[name] : undefined;
    if (!flag) {
      const meant = name.length > 1 && nearest(name, Object.keys(this.flags));
      throw new UsageError(`There is no flag ${typed}. ${meant ? `Did you mean --${meant}?` : 'See --help.'}`);
    }
    if (flag.value && !value) throw new UsageError(`--${name} needs a value: --${name} ${flag.value}`);
    if (!flag.value && value !== undefined) throw new UsageError(`--${name} takes no value.`);
    const earlier = this.values.get(name) ?? [];
    if (flag.value && !flag.repeats && earlier.length > 0) throw new UsageError(`--${name} is given twice. Keep one.`);
    this.values.set(name, [...earlier, value ?? '']);
  }
}

export function badValue(name: FlagName, expected: string, text: string): UsageError {
  return new UsageError(`--${name}: expected ${expected}, but got ${JSON.stringify(text)}.`);
}
