import { execFile, execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, symlinkSync } from 'node:fs';
import { homedir } from 'node:os';
import { delimiter, dirname, join } from 'node:path';
import { stripVTControlCharacters } from 'node:util';

export const repository = join(import.meta.dirname, '..', '..');

/** What this run's own npm and Vitest have set, and what would change the meaning of a test. */
const NOT_INHERITED =
  /^(npm_(?!config_(registry|cache|userconfig)$)|VITEST|KAFKA_DOUBLE_|NODE_(ENV|PATH|OPTIONS)$|TEST$)/;

export function locate(program) {
  const paths = process.env.PATH.split(delimiter).map((directory) => join(directory, program));
  return paths.find((path) => existsSync(path));
}

/** The running Node if it has that major version, and else conda-forge's, which is kept in the cache. */
export function nodeOf(major) {
  if (process.versions.node.startsWith(`${major}.`)) return process.execPath;
  const { KAFKA_DOUBLE_CACHE, XDG_CACHE_HOME } = process.env;
  const cache = KAFKA_DOUBLE_CACHE || join(XDG_CACHE_HOME || join(homedir(), '.cache'), 'kafka-double');
  const prefix = join(cache, `ci-tools-node-${major}`);
  const node = join(prefix, 'bin', 'node');
  if (existsSync(node)) return node;
  if (!locate('micromamba')) throw new Error(`This needs Node ${major} at ${node}, or micromamba to install it there.`);
  const args = ['create', '--yes', '--quiet', '--prefix', prefix, '--channel', 'conda-forge', `nodejs=${major}`];
  execFileSync('micromamba', args, { stdio: 'inherit' });
  return node;
}

/** A directory for `PATH` with Node, npm, git, a shell and Redis, and so with no compiler, make or Python. */
export function barePath(parent, node) {
  mkdirSync(parent, { recursive: true });
  const directory = mkdtempSync(join(parent, 'path-'));
  symlinkSync(node, join(directory, 'node'));
  for (const program of ['npm', 'npx', 'git', 'sh', 'sed', 'basename', 'uname', 'redis-server']) {
    const own = join(dirname(node), program);
    symlinkSync(existsSync(own) ? own : locate(program), join(directory, program));
  }
  return directory;
}

/** Resolves however it ends. */
export function attempt(command, args, { cwd, env }) {
  const inherited = Object.fromEntries(Object.entries(process.env).filter(([name]) => !NOT_INHERITED.test(name)));
  const quiet = { npm_config_audit: 'false', npm_config_fund: 'false', npm_config_prefer_offline: 'true' };
  const options = { cwd, env: { ...inherited, ...quiet, ...env }, timeout: 500_000, maxBuffer: 2 ** 28 };
  return new Promise((resolve) => {
    execFile(command, args, options, (error, stdout, stderr) => {
      const code = error ? (error.code ?? error.signal) : 0;
      resolve({ code, stdout, output: stripVTControlCharacters(stdout + stderr) });
    });
  });
}

export async function run(command, args, options) {
  const result = await attempt(command, args, options);
  if (result.code === 0) return result;
  throw new Error(`${command} ${args.join(' ')} ended with ${result.code}:\n${result.output}`);
}
