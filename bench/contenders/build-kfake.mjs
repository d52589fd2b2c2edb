import { execFile } from 'node:child_process';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { cacheDirectory } from '../../scripts/setup/cache.mjs';

export const KFAKE_PROGRAM = join(cacheDirectory, 'bench', 'kfake');

/** Go does nothing if the program is up to date. */
export async function buildKfake() {
  const cwd = new URL('../kfake/', import.meta.url);
  try {
    await promisify(execFile)('go', ['build', '-buildvcs=false', '-o', KFAKE_PROGRAM, '.'], { cwd });
  } catch (cause) {
    const problem = cause.code === 'ENOENT' ? '"go" is not on the PATH.' : `Go failed:\n${cause.stderr}`;
    throw new Error(`Cannot build kfake: ${problem}\nInstall Go 1.26 or later, or pass --double-only.`, { cause });
  }
}
