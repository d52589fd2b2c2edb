import { execFile } from 'node:child_process';
import { createHash, randomUUID } from 'node:crypto';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { mkdir, rename, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { cacheDirectory } from '../../base/cache.js';
import { PRELOADS } from './preloads.js';

const run = promisify(execFile);

let library: Promise<string | undefined> | undefined;

/** The library that puts a child on the cluster's clock, for LD_PRELOAD. Nothing where it cannot be built or loaded. */
export function preloadLibrary(): Promise<string | undefined> {
  // Only Linux tells which processes a child has started.
  if (!existsSync(`/proc/${process.pid}/task/${process.pid}/children`)) return Promise.resolve(undefined);
  library ??= find().catch(() => undefined);
  return library;
}

async function find(): Promise<string | undefined> {
  const files = readdirSync(PRELOADS).flatMap((name) => (/\.[ch]$/.test(name) ? join(PRELOADS, name) : []));
  const digest = files.reduce((hash, file) => hash.update(readFileSync(file)), createHash('sha256')).digest('hex');
  const path = join(cacheDirectory(), `preload-${process.arch}-${digest.slice(0, 12)}.so`);
  if (existsSync(path) && (await loads(path))) return path;
  await build(files, path);
  return (await loads(path)) ? path : undefined;
}

async function build(files: readonly string[], path: string): Promise<void> {
  // Built aside, since other processes may be loading it.
  const draft = `${path}.${randomUUID()}.partial`;
  const sources = files.filter((file) => file.endsWith('.c'));
  await mkdir(dirname(path), { recursive: true });
  try {
    await run('cc', ['-shared', '-fPIC', '-O1', '-o', draft, ...sources, '-ldl', '-lpthread']);
    await rename(draft, path);
  } finally {
    await rm(draft, { force: true });
  }
}

/** A cache may come from a system with another libc, or lie where nothing may be executed. */
function loads(path: string): Promise<boolean> {
  return run('/bin/sh', ['-c', ':'], { env: { LD_PRELOAD: path } }).then(
    ({ stderr }) => stderr === '',
    () => false,
  );
}
