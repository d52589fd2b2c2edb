import { createHash } from 'node:crypto';
import { existsSync, statSync } from 'node:fs';
import { access, constants, readdir, readFile, writeFile } from 'node:fs/promises';
import { delimiter, join } from 'node:path';
import { cacheDirectory, writeToCache } from '../../../base/cache.js';
import { assembleCluster } from '../assemble.js';
import type { KafkaJava } from './java.js';
import { openJvmRuntime } from './jvm-runtime.js';
import { Sandbox } from './sandbox.js';

const building = new Map<string, Promise<void>>();

/**
 * Adds an archive of Kafka's classes, already parsed and verified, which halves a node's start-up. The first call on a
 * machine builds it. Kafka runs the same without one, so failing to build it is no error.
 */
export async function withClassArchive(java: KafkaJava): Promise<KafkaJava> {
  if (!java.description.includes('sharing')) return java;
  const archive = archivePathFor(java);
  if (!existsSync(archive) && !building.has(archive))
    building.set(
      archive,
      build(java, archive).catch(() => {}),
    );
  await building.get(archive);
  return existsSync(archive) ? withOption(java, `-XX:SharedArchiveFile=${archive}`) : java;
}

/** A JVM ignores an archive that another JVM made, or whose jars were moved or touched since. */
function archivePathFor({ description, classpath }: KafkaJava): string {
  const modified = classpath.split(delimiter).map((jar) => statSync(jar).mtimeMs);
  const key = createHash('sha256')
    .update(JSON.stringify([description, classpath, modified]))
    .digest('hex');
  return join(cacheDirectory(), 'class-archives', `${key.slice(0, 16)}.jsa`);
}

async function build(java: KafkaJava, archive: string): Promise<void> {
  await access(cacheDirectory(), constants.W_OK);
  const sandbox = new Sandbox();
  const inSandbox = (name: string) => join(sandbox.directory, name);
  try {
    await writeFile(inSandbox('classes'), await classesLoadedByCluster(java, sandbox.directory));
    const dump = ['-Xshare:dump', '-XX:SharedClassListFile=classes', '-XX:SharedArchiveFile=archive'];
    const exitCode = await sandbox.spawn(java.command, [...java.args, ...dump], inSandbox('output')).exited;
    if (exitCode === 0) await writeToCache(archive, await readFile(inSandbox('archive')));
  } finally {
    await sandbox.dispose();
  }
}

/** Starts the smallest cluster, with each of its JVMs listing the classes it loads into the empty `directory`. */
async function classesLoadedByCluster(java: KafkaJava, directory: string): Promise<string> {
  const runtime = openJvmRuntime(withOption(java, `-XX:DumpLoadedClassList=${join(directory, '%p')}`));
  const cluster = await assembleCluster(runtime, { brokerIds: [1], config: {}, racks: new Map(), features: {} });
  await cluster.stop();

  const lists = await Promise.all((await readdir(directory)).map((name) => readFile(join(directory, name), 'utf8')));
  // A killed JVM may leave half a line. Ids hold within one list only, and lines that refer to them cannot be merged.
  const lines = lists.flatMap((list) => list.split(/\r?\n/).slice(0, -1)).filter((line) => !line.includes(' super: '));
  return `${[...new Set(lines.map((line) => line.replace(/ id: \d+$/, '')))].join('\n')}\n`;
}

function withOption(java: KafkaJava, option: string): KafkaJava {
  return { ...java, args: [option, ...java.args] };
}
