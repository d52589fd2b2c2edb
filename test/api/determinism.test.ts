import { execFile, spawn } from 'node:child_process';
import { mkdtemp, rm, symlink } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';

const run = promisify(execFile);
const ROOT = join(__dirname, '../..');

/** Other processes cannot load TypeScript. */
async function build() {
  const directory = await mkdtemp(join(tmpdir(), 'kafka-double-build-'));
  onTestFinished(() => rm(directory, { recursive: true, force: true }));
  await symlink(join(ROOT, 'node_modules'), join(directory, 'node_modules'), 'junction');
  const compiler = join(ROOT, 'node_modules/typescript/bin/tsc');
  await run(process.execPath, [compiler, '--noCheck', '--declaration', 'false', '--outDir', directory], { cwd: ROOT });
  return directory;
}

test('100 runs of one seed give one history, across processes and on a busy CPU', { timeout: 300_000 }, async () => {
  const directory = await build();
  const hashes = async (seed, runs) => {
    const { stdout } = await run(process.execPath, [
      join(__dirname, 'support/hash-histories.cjs'),
      directory,
      seed,
      runs,
    ]);
    return stdout.trim().split('\n');
  };
  // It ends with its input, so also if this process is killed.
  const spinner = "process.stdin.on('end', process.exit).resume(); (function spin() { setImmediate(spin); })()";
  const load = spawn(process.execPath, ['-e', spinner]);
  onTestFinished(() => void load.kill());

  const [first, second, otherSeed] = await Promise.all([hashes(1, 50), hashes(1, 50), hashes(2, 1)]);
  expect([...first, ...second]).toEqual(Array(100).fill(expect.stringMatching(/^[\da-f]{64}$/)));
  expect(new Set([...first, ...second]).size).toBe(1);
  expect(otherSeed[0]).not.toBe(first[0]);
});
