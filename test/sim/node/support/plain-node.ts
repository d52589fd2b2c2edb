import { execFile } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { afterAll, beforeAll } from 'vitest';
import { bundle } from '../../../../scripts/build/bundle.mjs';

let directory;

beforeAll(async () => {
  directory = mkdtempSync(join(tmpdir(), 'kafka-double-'));
  await bundle(directory);
}, 120_000);
afterAll(() => rmSync(directory, { recursive: true }));

/** Runs a script of this folder in a Node of its own, with the built package's path first, and parses what it prints. */
export async function runInNode(script, args = [], env = {}) {
  const { stdout } = await promisify(execFile)(
    process.execPath,
    [join(__dirname, script), join(directory, 'src/index.js'), ...args],
    { env: { ...process.env, NODE_PATH: join(process.cwd(), 'node_modules'), ...env } },
  );
  return JSON.parse(stdout);
}
