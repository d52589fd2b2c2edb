import { randomUUID } from 'node:crypto';
import { mkdir, rename, rm, utimes, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { KafkaDoubleError } from './errors.js';

// Always the same, since a class archive is void once one of its jars has another modification time.
const MODIFIED_AT = new Date('2020-01-01T00:00:00Z');

export function cacheDirectory(): string {
  const { KAFKA_DOUBLE_CACHE, XDG_CACHE_HOME } = process.env;
  return resolve(KAFKA_DOUBLE_CACHE || join(XDG_CACHE_HOME || join(homedir(), '.cache'), 'kafka-double'));
}

/** Other processes see the whole file or none, however many write it at once. */
export async function writeToCache(path: string, content: Uint8Array): Promise<void> {
  const draft = `${path}.${randomUUID()}.partial`;
  try {
    await mkdir(dirname(path), { recursive: true });
    await writeFile(draft, content);
    await utimes(draft, MODIFIED_AT, MODIFIED_AT);
    await rename(draft, path);
  } catch (cause) {
    await rm(draft, { force: true }).catch(() => {});
    throw new KafkaDoubleError(`Cannot write ${path} (${cause}). Set KAFKA_DOUBLE_CACHE to a writable directory.`, {
      cause,
    });
  }
}
