import { execFile, spawn } from 'node:child_process';
import { chownSync, closeSync, existsSync, mkdtempSync, openSync, readFileSync, realpathSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { KafkaDoubleError } from '../base/errors.js';
import { Janitor } from '../sim/processes/janitor.js';
import type { Access, Recipe, RunningServer } from './recipe.js';
import { ServerClock } from './server-clock.js';

const NOBODY = 65_534;
const SUFFIX = process.platform === 'win32' ? '.exe' : '';

export function findProgram({ programs, places }: Recipe): string | undefined {
  const directories = [...(process.env.PATH ?? '').split(delimiter).filter(Boolean), ...places()];
  return directories.flatMap((place) => programs.map((name) => join(place, name + SUFFIX))).find(existsSync);
}

/** Runs a server from a directory of its own. Both are removed when it is stopped, or however this process ends. */
export async function startProgram(recipe: Recipe, program: string, access: Access): Promise<RunningServer> {
  const directory = mkdtempSync(join(tmpdir(), 'kafka-double-'));
  const janitor = new Janitor(directory, recipe.stopSignal);
  try {
    const account = recipe.refusesRoot ? accountFor(directory) : {};
    const run = (name: string, args: string[]) =>
      new Promise<void>((resolve, reject) => {
        execFile(join(dirname(realpathSync(program)), name), args, { ...account, cwd: directory }, (error) =>
          error ? reject(new KafkaDoubleError(`${recipe.name} did not start: ${error.message}`)) : resolve(),
        );
      });
    const [clock, args] = await Promise.all([
      ServerClock.build(directory, recipe.standsStill),
      recipe.prepare(directory, access, run),
    ]);
    const log = join(directory, 'log');
    const output = openSync(log, 'w');
    const env = { ...process.env, ...clock?.env };
    const child = spawn(program, args, {
      ...account,
      cwd: directory,
      env,
      detached: true,
      stdio: ['ignore', output, output],
    });
    closeSync(output);
    let isRunning = true;
    let refusal = '';
    const ended = (cause: unknown) => {
      isRunning = false;
      if (cause instanceof Error) refusal = cause.message;
      if (child.pid) janitor.forget(child.pid);
    };
    child.on('exit', ended).on('error', ended).unref();
    if (child.pid) janitor.watch(child.pid);
    janitor.unref();
    const stop = () => {
      clock?.close();
      return janitor.dismiss();
    };
    return { clock, isRunning: () => isRunning, output: () => refusal + readFileSync(log, 'utf8'), stop };
  } catch (error) {
    await janitor.dismiss();
    throw error;
  }
}

function accountFor(directory: string): { uid?: number; gid?: number } {
  if (process.getuid?.() !== 0) return {};
  chownSync(directory, NOBODY, NOBODY);
  return { uid: NOBODY, gid: NOBODY };
}
