// Builds the package, and runs its command `kafka-double conformance` with the clients that set-up has installed.
import { execFileSync, spawnSync } from 'node:child_process';
import { join } from 'node:path';

const root = join(import.meta.dirname, '..');
execFileSync(process.execPath, [join(root, 'scripts', 'build.mjs')], { stdio: 'inherit' });

// Ctrl-C reaches the command too, which cleans up before it ends.
process.on('SIGINT', () => {});
const command = [join(root, 'dist', 'src', 'cli', 'bin.js'), 'conformance', ...process.argv.slice(2)];
const { status } = spawnSync(process.execPath, command, {
  // npm runs a script in the package's directory, and says where it was called.
  cwd: process.env.INIT_CWD,
  env: { ...process.env, NODE_PATH: join(root, 'specs', 'node_modules') },
  stdio: 'inherit',
});
process.exitCode = status ?? 2;
