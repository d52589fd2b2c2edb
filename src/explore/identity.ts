import { createHash } from 'node:crypto';
import { basename } from 'node:path';
import type { Scenario } from './types.js';

const STRING_LITERAL = /(['"])((?:\\.|(?!\1)[^\\\n])*)\1/g;
const COMMENT = /\/\*[\s\S]*?\*\/|(?<=^|\s)\/\/.*/g;

/**
 * A short name for an exploration that is the same on every machine. Compilers rewrite a scenario's code, but not the
 * strings in it, so it is made of those, and of the name of the file that has just called `entry`.
 */
export function explorationId(scenario: Scenario | { readonly path: string }, entry: CallableFunction): string {
  const source = typeof scenario === 'function' ? Function.prototype.toString.call(scenario).replace(COMMENT, '') : '';
  const strings = [...source.matchAll(STRING_LITERAL)].map((match) => match[2]);
  if (typeof scenario !== 'function') strings.push(basename(scenario.path).replace(/\..*/, ''));
  return createHash('sha256')
    .update([callerOf(entry), ...strings].join('\n'))
    .digest('hex')
    .slice(0, 6);
}

/** Without its directory and its extensions, which differ between machines and builds. */
function callerOf(entry: CallableFunction): string {
  const trace: { stack?: unknown } = {};
  Error.captureStackTrace(trace, entry);
  return /([^\\/.(\n]+)[^\\/\n]*:\d+:\d+\)?$/m.exec(String(trace.stack))?.[1] ?? '';
}
