import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, readFile, rename, rm } from 'node:fs/promises';
import { basename, delimiter, dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { cacheDirectory } from '../../src/base/cache.js';
import { withClassArchive } from '../../src/targets/real/jvm/class-archive.js';
import { kafkaJava } from '../../src/targets/real/jvm/java.js';

let prepared;
const compiled = new Map();

/** The command and the arguments that run a main class, or a source file, with Kafka's jars. */
export async function javaCommand(main, args) {
  const java = await prepare();
  // The last -cp counts.
  const what = main.endsWith('.java') ? ['-cp', await classpathWith(main), basename(main, '.java')] : [main];
  return [java.command, [...java.args, '-Xmx256m', ...what, ...args]];
}

/** Kafka's jars, which must come first for the class archive to hold, and the classes of a source file. */
export async function classpathWith(source) {
  const java = await prepare();
  if (!compiled.has(source)) compiled.set(source, compile(java, source));
  return [java.classpath, await compiled.get(source)].join(delimiter);
}

/** `{ topic: 'a', verbose: true }` as `--topic a --verbose`. */
export function flagsOf(options) {
  return Object.entries(options).flatMap(([name, value]) =>
    value === true ? [`--${name}`] : [`--${name}`, String(value)],
  );
}

function prepare() {
  prepared ??= kafkaJava().then(withClassArchive);
  return prepared;
}

/** Java can run a source file, but would compile it in every JVM. */
async function compile(java, source) {
  const inputs = [java.description, java.classpath, await readFile(source, 'utf8')];
  const key = createHash('sha256').update(JSON.stringify(inputs)).digest('hex').slice(0, 16);
  const directory = join(cacheDirectory(), 'spec-classes', key);
  if (existsSync(directory)) return directory;

  await mkdir(dirname(directory), { recursive: true });
  const draft = await mkdtemp(`${directory}.partial-`);
  try {
    const javac = ['com.sun.tools.javac.Main', '-proc:none', '-cp', java.classpath, '-d', draft, source];
    await promisify(execFile)(java.command, [...java.args, ...javac]);
    await rename(draft, directory);
  } catch (error) {
    await rm(draft, { recursive: true, force: true });
    // Unless another process was quicker.
    if (!existsSync(directory)) throw error;
  }
  return directory;
}
