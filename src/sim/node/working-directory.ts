import { Buffer } from 'node:buffer';
import fs from 'node:fs';
import { isAbsolute, resolve, sep } from 'node:path';
import { outsideProcesses } from './current-process.js';
import { hostRealm, oncePerThread } from './host-realm.js';
import { syncNamedExports } from './named-exports.js';
import { dispatcher } from './wrappers.js';

const ONE_PATH =
  'access appendFile chmod chown exists lchmod lchown lstat lutimes mkdir mkdtemp mkdtempDisposable open openAsBlob ' +
  'opendir readdir readFile readlink realpath rm rmdir stat statfs truncate unlink utimes watch writeFile';

/** Which arguments are paths. A link's target is relative to the link, and `glob` and `watchFile` ask `cwd()`. */
const PATH_ARGUMENTS: [names: string, positions: number[]][] = [
  [`${ONE_PATH} createReadStream createWriteStream`, [0]],
  ['copyFile cp link rename', [0, 1]],
  ['symlink', [1]],
];

/** Not normalised, which would change what `..` means after a link, and the prefix that `mkdtemp` is given. */
function inDirectory(directory: string, path: unknown): unknown {
  if (Buffer.isBuffer(path))
    return isAbsolute(path.toString()) ? path : Buffer.concat([Buffer.from(directory + sep), path]);
  return typeof path === 'string' && path !== '' && !isAbsolute(path) ? directory + sep + path : path;
}

function wrapPathFunction(owner: object, key: string, positions: number[]): void {
  const found: unknown = Reflect.get(owner, key);
  if (typeof found !== 'function') return;
  wrapPathFunction(found, 'native', positions);
  const wrapper = dispatcher(
    ({ state: { directory } }, args, original, self) => {
      const place = (arg: unknown, at: number) => (positions.includes(at) ? inDirectory(directory.path, arg) : arg);
      return original.apply(self, directory.isOwn ? args.map(place) : args);
    },
    () => found,
  );
  const properties = Object.getOwnPropertyDescriptors(found);
  Reflect.set(owner, key, Object.defineProperties(wrapper, { ...properties, prototype: { value: found.prototype } }));
}

/** Only once a process has a directory of its own does a call of `fs` cost anything more. */
function wrapFileSystem(): void {
  for (const [names, positions] of PATH_ARGUMENTS) {
    for (const name of names.split(' ')) {
      for (const key of [name, `${name}Sync`]) wrapPathFunction(fs, key, positions);
      wrapPathFunction(fs.promises, name, positions);
    }
  }
  syncNamedExports();
}

/** A process's `cwd()`. The real one never changes. */
export class WorkingDirectory {
  path = '';
  /** Whether it differs from the test's. */
  isOwn = false;

  constructor(path: string) {
    this.moveTo(path);
  }

  change(to: string): void {
    const dest = resolve(this.path, to);
    const stats = fs.statSync(dest, { throwIfNoEntry: false });
    if (stats?.isDirectory()) {
      this.moveTo(fs.realpathSync(dest));
      return;
    }
    const [code, problem] = stats ? ['ENOTDIR', 'not a directory'] : ['ENOENT', 'no such file or directory'];
    const error = new Error(`${code}: ${problem}, chdir '${this.path}' -> '${to}'`);
    throw Object.assign(error, { code, syscall: 'chdir', path: this.path, dest: to });
  }

  private moveTo(path: string): void {
    this.path = path;
    outsideProcesses(() => {
      this.isOwn = path !== hostRealm.process.cwd();
      if (this.isOwn) oncePerThread('relative-paths', wrapFileSystem);
    });
  }
}
