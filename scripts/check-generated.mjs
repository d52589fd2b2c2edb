// Runs the generators, and fails if that changes a file. It needs a JDK, and Maven Central or a mirror.
import { execFileSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { startKafka } from 'kafka-double';
import { cacheDirectory } from './setup/cache.mjs';

const root = join(import.meta.dirname, '..');
const FOLDERS = ['src/kafka/protocol/generated', 'src/kafka/cluster/config/generated'];

const files = FOLDERS.flatMap((folder) => readdirSync(join(root, folder)).map((name) => `${folder}/${name}`));
const read = (file) => readFileSync(join(root, file), 'utf8');
const generate = (script, ...args) =>
  execFileSync(process.execPath, [join(import.meta.dirname, script), ...args], { stdio: 'inherit' });

const before = files.map(read);
// A launch puts Kafka's jars in the cache.
await (await startKafka({ target: 'jvm' })).stop();
generate('generate-protocol.mjs');
generate('generate-configs.mjs', join(cacheDirectory, 'jars'));

const stale = files.filter((file, index) => read(file) !== before[index]);
console.log(
  stale.length > 0 ? `These were stale, and are now rewritten:\n${stale.join('\n')}` : 'Generated code is current.',
);
process.exitCode = stale.length > 0 ? 1 : 0;
