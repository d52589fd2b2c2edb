import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { InvalidOptionError } from '../../base/errors.js';

/** What loading needs from the process that it is for. */
export interface LoadHost {
  readonly isAlive: boolean;
  /** Keeps the clock still, and the process alive, until what it returns is called. `name` completes "waiting for …". */
  hold(name: string): () => void;
}

/** An app's entry file. */
export interface Entry {
  readonly path: string;
  /** Called as the process's code at each start. Settles once the file has been evaluated. */
  load(host: LoadHost): Promise<unknown>;
}

export function findEntry(file: string | URL, cwd: string): Entry {
  const path = typeof file === 'string' ? resolve(cwd, file) : fileURLToPath(file);
  if (!existsSync(path)) throw new InvalidOptionError('app', `there is no file ${path}`);
  return { path, load: (host) => import(pathToFileURL(path).href).finally(host.hold(`${path} to load`)) };
}
