import { createHash } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { cacheDirectory, writeToCache } from '../../../base/cache.js';
import { InvalidOptionError, KafkaDoubleError } from '../../../base/errors.js';

const MAVEN_CENTRAL = 'https://repo.maven.apache.org/maven2';
const PARALLEL_DOWNLOADS = 6;
const MAX_ATTEMPTS = 3;
const RETRY_BACKOFF_MS = 250;
const DOWNLOAD_TIMEOUT_MS = 300_000;

/** Gives the paths of jars, named by Maven coordinates with their SHA-256. Downloads those that are missing or damaged. */
export async function fetchJars(checksums: Readonly<Record<string, string>>): Promise<string[]> {
  const directory = join(cacheDirectory(), 'jars');
  const jars = Object.entries(checksums).map(([coordinates, sha256]) => {
    const [group = '', artifact, version] = coordinates.split(':');
    const name = `${artifact}-${version}.jar`;
    return { sha256, path: join(directory, name), location: [...group.split('.'), artifact, version, name].join('/') };
  });

  const queue = [...jars];
  const work = async (): Promise<void> => {
    for (let jar = queue.shift(); jar !== undefined; jar = queue.shift()) {
      const cached = await readFile(jar.path).catch(() => undefined);
      if (cached !== undefined && sha256Of(cached) === jar.sha256) continue;
      await writeToCache(jar.path, await download(`${repositoryUrl()}/${jar.location}`, jar.sha256));
    }
  };
  const workers = Array.from({ length: PARALLEL_DOWNLOADS }, work);
  await Promise.all(workers).finally(() => {
    queue.length = 0;
    return Promise.allSettled(workers);
  });
  return jars.map(({ path }) => path);
}

function repositoryUrl(): string {
  const text = process.env.KAFKA_DOUBLE_MAVEN_MIRROR || MAVEN_CENTRAL;
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url === undefined || !/^https?:$/.test(url.protocol) || url.username !== '' || url.password !== '') {
    const problem = `it must be the URL of a Maven repository, without a user or password, such as ${MAVEN_CENTRAL}.`;
    throw new InvalidOptionError('KAFKA_DOUBLE_MAVEN_MIRROR', problem);
  }
  return text.replace(/\/+$/, '');
}

async function download(url: string, sha256: string): Promise<Uint8Array> {
  for (let attempt = 1; ; attempt++) {
    try {
      const response = await fetch(url, { signal: AbortSignal.timeout(DOWNLOAD_TIMEOUT_MS) });
      const bytes = new Uint8Array(await response.arrayBuffer());
      if (!response.ok) throw new Error(`HTTP ${response.status}`);
      if (sha256Of(bytes) !== sha256) throw new Error(`its SHA-256 is ${sha256Of(bytes)}, not ${sha256}`);
      return bytes;
    } catch (cause) {
      if (attempt === MAX_ATTEMPTS) {
        const advice = 'To use another Maven repository, set KAFKA_DOUBLE_MAVEN_MIRROR to its URL.';
        throw new KafkaDoubleError(`Cannot download ${url}: ${reasonOf(cause)}. ${advice}`, { cause });
      }
      await sleep(attempt * RETRY_BACKOFF_MS);
    }
  }
}

/** `fetch` keeps the telling part of a network error in its cause. */
function reasonOf(error: unknown): string {
  return error instanceof Error ? (error.cause ? reasonOf(error.cause) : error.message) : String(error);
}

function sha256Of(bytes: Uint8Array): string {
  return createHash('sha256').update(bytes).digest('hex');
}
