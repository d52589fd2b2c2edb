import { createHash } from 'node:crypto';
import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { fetchJars } from '../../../../src/targets/real/jvm/jars.js';
import { close, listen } from '../../../../src/targets/real/ports.js';
import { temporaryDirectory } from '../support/temporary-directory.js';

const JARS = { 'org.example:thing:1.0': createHash('sha256').update('classes').digest('hex') };

afterEach(() => vi.unstubAllEnvs());

/** A repository that gives these answers in turn, and then the last for ever. */
async function mirror(...answers) {
  const requested = [];
  const server = createServer(({ url }, response) => {
    const answer = answers[requested.push(url) - 1] ?? answers.at(-1);
    response.writeHead(typeof answer === 'number' ? answer : 200, { connection: 'close' }).end(String(answer));
  });
  await listen(server, 0);
  onTestFinished(() => close(server));
  const cache = temporaryDirectory();
  vi.stubEnv('KAFKA_DOUBLE_CACHE', cache);
  vi.stubEnv('KAFKA_DOUBLE_MAVEN_MIRROR', `http://127.0.0.1:${server.address().port}/maven/`);
  return { requested, cache };
}

test('a jar is downloaded once', async () => {
  const { requested, cache } = await mirror('classes');
  await fetchJars(JARS);
  expect(await fetchJars(JARS)).toEqual([join(cache, 'jars', 'thing-1.0.jar')]);
  expect(requested).toEqual(['/maven/org/example/thing/1.0/thing-1.0.jar']);
});

test('downloads at the same time leave one whole file', async () => {
  const { cache } = await mirror('classes');
  const [[path]] = await Promise.all([fetchJars(JARS), fetchJars(JARS), fetchJars(JARS)]);
  expect(readFileSync(path, 'utf8')).toBe('classes');
  expect(readdirSync(join(cache, 'jars'))).toEqual(['thing-1.0.jar']);
});

test('a damaged jar in the cache is replaced by one that class archives still match', async () => {
  await mirror('classes');
  const [path] = await fetchJars(JARS);
  const { mtimeMs } = statSync(path);
  writeFileSync(path, 'clas');
  await fetchJars(JARS);
  expect(readFileSync(path, 'utf8')).toBe('classes');
  expect(statSync(path).mtimeMs).toBe(mtimeMs);
});

test('a passing failure is tried again', async () => {
  await mirror(503, 'classes');
  const [path] = await fetchJars(JARS);
  expect(readFileSync(path, 'utf8')).toBe('classes');
});

test.each([
  ['another checksum', 'tampered', /thing-1\.0\.jar: its SHA-256 is \w+, not \w+/],
  ['a missing jar', 404, /thing-1\.0\.jar: HTTP 404.*KAFKA_DOUBLE_MAVEN_MIRROR/],
])('%s is refused, and nothing is cached', async (_, answer, message) => {
  const { cache } = await mirror(answer);
  await expect(fetchJars(JARS)).rejects.toThrow(message);
  expect(readdirSync(cache)).toEqual([]);
});

test('a mirror that is no URL is refused by name', async () => {
  await mirror('classes');
  vi.stubEnv('KAFKA_DOUBLE_MAVEN_MIRROR', 'nexus/maven');
  await expect(fetchJars(JARS)).rejects.toThrow(/"KAFKA_DOUBLE_MAVEN_MIRROR": it must be the URL/);
});

test('a cache that cannot be written says how to choose another', async () => {
  const { cache } = await mirror('classes');
  writeFileSync(join(cache, 'jars'), '');
  await expect(fetchJars(JARS)).rejects.toThrow(/Set KAFKA_DOUBLE_CACHE to a writable directory/);
});
