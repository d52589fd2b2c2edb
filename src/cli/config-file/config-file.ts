import { printable } from '../../history/words.js';
import { readTextOf } from '../read-file.js';
import { UsageError } from '../usage-error.js';

const BAD_ESCAPE = /^(?!\s*[#!]).*?(?<!\\)(?:\\\\)*\\u(?![\da-fA-F]{4})/;

interface Property {
  readonly value: string;
  readonly line: number;
}

/** A server.properties. Each reader takes the settings that it knows, so those that remain are reported as ignored. */
export class ConfigFile {
  private readonly left = new Map<string, Property>();
  private readonly lines = new Map<string, number>();
  private readonly ignored = new Map<string, string[]>();

  private constructor(readonly path: string) {}

  static none(): ConfigFile {
    return new ConfigFile('');
  }

  static async read(path: string): Promise<ConfigFile> {
    const text = readTextOf('config-file', path);
    if (text.includes('\0')) throw new UsageError(`${path} is not a text file.`);
    const file = new ConfigFile(path);
    for (const { key, value, startingLineNumber: line } of await parse(path, text)) {
      const earlier = file.left.get(key);
      // Kafka trims values too.
      const property = { value: value.trim(), line };
      if (earlier && earlier.value !== property.value)
        file.ignore(`${key} on line ${earlier.line}`, 'set again further down');
      file.left.set(key, property);
      file.lines.set(key, line);
    }
    return file;
  }

  /** Those that nobody has taken yet. */
  get keys(): string[] {
    return [...this.left.keys()];
  }

  take(key: string): string | undefined {
    const value = this.left.get(key)?.value;
    this.left.delete(key);
    return value;
  }

  takeList(key: string): string[] | undefined {
    return this.take(key)
      ?.split(',')
      .map((item) => item.trim())
      .filter(Boolean);
  }

  lineOf(key: string): number | undefined {
    return this.lines.get(key);
  }

  ignore(what: string, why: string): void {
    this.ignored.set(why, [...(this.ignored.get(why) ?? []), what]);
  }

  /** One for the whole file. It shows no values, since some are secrets. */
  warning(): string | undefined {
    if (this.ignored.size === 0) return undefined;
    const reasons = [...this.ignored].map(([why, what]) => printable(`  ${why}: ${what.join(', ')}`));
    return [`Ignored in ${this.path}:`, ...reasons].join('\n');
  }

  error(key: string, problem: string): UsageError {
    return new UsageError(`${this.path}, line ${this.lineOf(key)}: ${printable(problem)}`);
  }
}

async function parse(path: string, text: string) {
  const { Properties } = await import('properties-file/parser');
  try {
    return new Properties(text).getProperties();
  } catch (error) {
    if (!(error instanceof Error && error.message.includes('unicode'))) throw error;
    const index = text.split(/\r\n?|\n/).findIndex((line) => BAD_ESCAPE.test(line));
    const place = index < 0 ? path : `${path}, line ${index + 1}`;
    throw new UsageError(`${place}: \\u must be followed by four hex digits. For a backslash, write two.`);
  }
}
