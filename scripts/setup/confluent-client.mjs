import { spawnSync } from 'node:child_process';
import fs from 'node:fs';
import { createRequire } from 'node:module';
import { dirname, join } from 'node:path';
import { requireBuildTools } from './build-tools.mjs';
import { cacheDirectory } from './cache.mjs';
import { npm } from './npm.mjs';

const BINDING = join('Release', 'confluent-kafka-javascript.node');
const DOWNLOAD_TIMEOUT_MS = 120_000;
/** Debug symbols and full optimisation are much of the compiler's time, and tests need neither. */
const QUICK_BUILD = '-O1 -g0';

/** Gives the installed client its native part: from the cache, else Confluent's prebuilt one, else compiled here. */
export function installConfluentClient(specsDirectory) {
  const client = join(specsDirectory, 'node_modules', '@confluentinc', 'kafka-javascript');
  const build = join(client, 'build');
  if (loads(build)) return;

  const cached = cachedBuildOf(client);
  fs.rmSync(build, { recursive: true, force: true });
  if (loads(cached)) {
    fs.cpSync(cached, build, { recursive: true });
    return;
  }

  download(client);
  if (!loads(build)) compile(client);
  if (!loads(build)) throw new Error(`Confluent's client was compiled, but Node cannot load ${join(build, BINDING)}.`);
  keep(build, cached);
}

/** Loading also tells a binding for another Node version, or one whose system libraries are gone. */
function loads(build) {
  const args = ['--input-type=commonjs', '-e', 'require(process.argv[1])', join(build, BINDING)];
  return spawnSync(process.execPath, args, { stdio: 'ignore' }).status === 0;
}

function cachedBuildOf(client) {
  const { version } = JSON.parse(fs.readFileSync(join(client, 'package.json'), 'utf8'));
  const name = `${version}-abi${process.versions.modules}-${process.platform}-${process.arch}`;
  return join(cacheDirectory, 'confluent-client', name);
}

function download(client) {
  console.error("Fetching the prebuilt binary of Confluent's client");
  const installer = createRequire(join(client, 'package.json')).resolve('@mapbox/node-pre-gyp/bin/node-pre-gyp');
  spawnSync(process.execPath, [installer, 'install'], { cwd: client, stdio: 'ignore', timeout: DOWNLOAD_TIMEOUT_MS });
}

function compile(client) {
  requireBuildTools();
  console.error("No prebuilt binary could be had. Compiling Confluent's client, which takes a few minutes, once");
  // Static linking, the default, downloads the sources of OpenSSL, curl and zstd. Its outer make fails in parallel.
  const env = { CFLAGS: QUICK_BUILD, CXXFLAGS: QUICK_BUILD, ...process.env, CKJS_LINKING: 'dynamic', JOBS: '1' };
  const options = { cwd: client, env, encoding: 'utf8', maxBuffer: Number.POSITIVE_INFINITY };
  const { status, stderr, error } = npm(['run', 'install', '--', '--build-from-source'], options);
  if (status === 0) return;
  const reason = error?.message ?? stderr.split('\n').slice(-40).join('\n');
  throw new Error(`Confluent's client did not compile:\n${reason}`);
}

/** Keeps the binding and the libraries that it finds at ../deps. The rename makes the entry appear whole. */
function keep(build, cached) {
  const libraries = fs.existsSync(join(build, 'deps'))
    ? fs.readdirSync(join(build, 'deps')).filter((name) => /\.(so\.1|1\.dylib)$/.test(name))
    : [];
  const dlls = fs.readdirSync(join(build, 'Release')).filter((name) => name.endsWith('.dll'));
  const files = [BINDING, ...libraries.map((name) => join('deps', name)), ...dlls.map((name) => join('Release', name))];
  const draft = `${cached}.${process.pid}.partial`;
  try {
    for (const file of files) {
      fs.mkdirSync(dirname(join(draft, file)), { recursive: true });
      fs.copyFileSync(join(build, file), join(draft, file));
    }
    fs.rmSync(cached, { recursive: true, force: true });
    fs.renameSync(draft, cached);
  } catch (error) {
    console.error(`The client works, but could not be cached for other clones: ${error.message}`);
    fs.rmSync(draft, { recursive: true, force: true });
  }
}
