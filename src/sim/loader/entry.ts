import { realpathSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import { InvalidOptionError } from '../../base/errors.js';
import { outsideProcesses } from '../node/current-process.js';
import type { CompiledApp } from './compiled-app.js';
import { Registry } from './registry.js';
import { jestSource } from './sources/jest.js';
import { nodeSource } from './sources/node.js';
import { vitestSource } from './sources/vitest.js';

/** What loading needs from the process that it is for. */
export interface LoadHost {
  readonly isAlive: boolean;
  /** Resolves once it has ended and can cause nothing more. */
  readonly gone: { readonly promise: Promise<unknown> };
  /** Keeps the clock still, and the process alive, until what it returns is called. `name` completes "waiting for …". */
  hold(name: string): () => void;
  /** The app is about to load a native client. True if a child takes over, and this start is to go no further. */
  moveToChild(compiled: CompiledApp | undefined): boolean;
}

/** An app's entry file. */
export interface Entry {
  readonly path: string;
  /** Called as the process's code at each start. Settles once the file has been evaluated. */
  load(host: LoadHost): Promise<unknown>;
}

/** As `node` does, it tries these where the name is no file. */
const SUFFIXES = ['', '.js', '/index.js'];

const statOf = (path: string) => {
  try {
    return statSync(path);
  } catch {
    return undefined;
  }
};

export function findEntry(file: string | URL, cwd: string, option = 'app'): Entry {
  if (!statOf(cwd)?.isDirectory()) throw new InvalidOptionError('cwd', `there is no directory ${cwd}`);
  const isPath = typeof file === 'string' && !file.startsWith('file:');
  const given = isPath ? resolve(cwd, file) : fileURLToPath(String(file));
  const found = SUFFIXES.map((suffix) => given + suffix).find((path) => statOf(path)?.isFile());
  if (found === undefined) {
    const advice = statOf(given)
      ? 'It is a directory: give the file that starts the app'
      : `A relative path starts at ${cwd}. For one beside the test, give new URL('./main.js', import.meta.url) or use __dirname`;
    throw new InvalidOptionError(option, `there is no file ${given}. ${advice}`);
  }
  // A module's URL is that of its real file, and apps compare it with argv[1].
  const path = realpathSync(found);
  return {
    path,
    load: (host) => {
      const source = outsideProcesses(() => jestSource() ?? vitestSource() ?? nodeSource());
      return new Registry(source, host).runMain(path);
    },
  };
}
