import { execFile } from 'node:child_process';
import { fileURLToPath } from 'node:url';

const path = (relative) => fileURLToPath(new URL(relative, import.meta.url));

/** `kafka-double explore --input orders=orders.jsonl --topic invoices FLAGS -- COMMAND`. Gives what `--json` says. */
export function exploreCommand(flags, command, cwd) {
  const args = ['explore', '--input', `orders=${path('orders.jsonl')}`, '--topic', 'invoices', '--json', '-', ...flags];
  const env = { ...process.env, KAFKA_DOUBLE_TARGET: 'double', KAFKA_DOUBLE_TIMELINES: 'off' };
  return new Promise((resolve) => {
    execFile(
      process.execPath,
      [path('../../dist/src/cli/bin.js'), ...args, '--', ...command],
      { cwd, env },
      (_, stdout) => resolve(JSON.parse(stdout)),
    );
  });
}

/** Each lesson, with what its corrected app promises and what its bug is found to be. */
export const LESSONS = [
  ['commit-early', 'at-least-once', /key="a".* is lost if buggy crashed after OffsetCommit/],
  ['unflushed-write', 'at-least-once', /key="a".* is lost if buggy crashed after OffsetCommit/],
  ['offsets-outside-transaction', 'exactly-once', /comes 2 times, not once if buggy crashed after EndTxn/],
];
