import { isUtf8 } from 'node:buffer';
import { readFileSync } from 'node:fs';
import { legacyHookDecode } from '@exodus/bytes/encoding-lite.js';
import type { FlagName } from './flags.js';
import { UsageError } from './usage-error.js';

const FILE_PROBLEMS: Readonly<Record<string, string>> = {
  ENOENT: 'there is no such file',
  EISDIR: 'it is a directory',
  EACCES: 'permission is denied',
};
/** A line that is no comment, with a character that could not be read. */
const DAMAGED_LINE = /^(?!\s*(#|!|\/\/)).*\ufffd/;

/** `origin` is the flag or the variable that named the file. */
export function readFileOf(origin: FlagName | 'KAFKA_OPTS', path: string): Buffer {
  try {
    return readFileSync(path);
  } catch (error) {
    const { code = '', message } = error as NodeJS.ErrnoException;
    const subject = origin === 'KAFKA_OPTS' ? origin : `--${origin}`;
    throw new UsageError(`${subject}: cannot read ${path}: ${FILE_PROBLEMS[code] ?? message}.`);
  }
}

/** UTF-8, or what a byte order mark says. */
export function readTextOf(origin: FlagName | 'KAFKA_OPTS', path: string): string {
  const bytes = readFileOf(origin, path);
  const text = legacyHookDecode(bytes);
  const damaged = isUtf8(bytes) ? -1 : text.split(/\r\n?|\n/).findIndex((line) => DAMAGED_LINE.test(line));
  if (damaged >= 0) throw new UsageError(`${path}, line ${damaged + 1}: this is not UTF-8. Save the file as UTF-8.`);
  return text;
}
