import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll, vi } from 'vitest';
import { fileConnectors } from '../support/connect-worker.js';
import { classpathWith } from '../support/java-command.js';

// The samples of the manual's page are tests themselves, and run here as they are printed.
const page = await readFile(new URL('../../docs/guides/connect-and-streams.md', import.meta.url), 'utf8');
const revenue = fileURLToPath(new URL('../java/Revenue.java', import.meta.url));
vi.stubEnv('CLASSPATH', [await classpathWith(revenue), await fileConnectors()].join(delimiter));
vi.stubEnv('JDK_JAVA_OPTIONS', '-XX:TieredStopAtLevel=1 -XX:+UseSerialGC');
vi.stubEnv('KAFKA_DOUBLE_TARGET', 'double');

const directory = await mkdtemp(join(tmpdir(), 'kafka-double-manual-'));
afterAll(() => rm(directory, { recursive: true }));
for (const [, code, name] of page.matchAll(/^```js\n(\/\/ (\S+)\n.*?)^```/gms)) {
  await writeFile(join(directory, name), code);
  await import(join(directory, name));
}
