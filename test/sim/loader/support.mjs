import { mkdirSync, mkdtempSync, realpathSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { onTestFinished } from 'vitest';

export const repository = join(import.meta.dirname, '..', '..', '..');

/** Writes files to a directory that is deleted after the test. `linked` names packages of this repository. */
export function project(files, linked = []) {
  const directory = realpathSync(mkdtempSync(join(tmpdir(), 'kafka-double-app-')));
  onTestFinished(() => rmSync(directory, { recursive: true }));
  const place = (name) => {
    mkdirSync(dirname(join(directory, name)), { recursive: true });
    return join(directory, name);
  };
  for (const [name, text] of Object.entries({ 'package.json': '{}', ...files })) writeFileSync(place(name), text);
  for (const name of linked) symlinkSync(join(repository, 'node_modules', name), place(`node_modules/${name}`));
  return directory;
}

/** A process as the loader sees it. */
export function fakeHost() {
  const holds = new Set();
  return {
    isAlive: true,
    gone: { promise: new Promise((resolve) => onTestFinished(resolve)) },
    holds,
    hold(name) {
      const hold = { name };
      holds.add(hold);
      return () => holds.delete(hold);
    },
  };
}

/** In bytes, with all garbage collected. */
export async function heapUsed() {
  setFlagsFromString('--expose-gc');
  for (let round = 0; round < 3; round++) {
    await new Promise(setImmediate);
    runInNewContext('gc')();
  }
  return process.memoryUsage().heapUsed;
}
