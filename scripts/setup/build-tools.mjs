import { spawnSync } from 'node:child_process';

/** What compiling librdkafka takes, by Debian package, each with a way to tell that it is there. */
const REQUIREMENTS = {
  'g++': () => succeeds('c++', ['--version']),
  make: () => succeeds('make', ['--version']),
  python3: () => succeeds('python3', ['--version']),
  'zlib1g-dev': () => hasHeader('zlib.h'),
  'libzstd-dev': () => hasHeader('zstd.h'),
  'libssl-dev': () => hasHeader('openssl/ssl.h'),
};

export const missingBuildTools = () => Object.keys(REQUIREMENTS).filter((name) => !REQUIREMENTS[name]());

export function requireBuildTools() {
  const missing = missingBuildTools();
  if (missing.length === 0) return;
  throw new Error(
    "Confluent's client must be compiled, and some of what that takes is missing. On Debian or Ubuntu, run\n" +
      `  sudo apt-get install ${missing.join(' ')}\n` +
      "Elsewhere, install your system's equivalents. Then try again.",
  );
}

function hasHeader(header) {
  return succeeds('c++', ['-E', '-x', 'c', '-'], {
    input: `#include <${header}>\n`,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
}

function succeeds(command, args, options = { stdio: 'ignore' }) {
  return spawnSync(command, args, options).status === 0;
}
