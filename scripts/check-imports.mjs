// Checks the direction of imports, and their circles. Usage: node scripts/check-imports.mjs [project directory]
import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { installDependencies } from './setup/npm.mjs';

const tool = join(import.meta.dirname, 'check-imports');
installDependencies(tool);
const cruise = join(tool, 'node_modules', 'dependency-cruiser', 'bin', 'dependency-cruise.mjs');
const args = [cruise, '--config', join(tool, 'rules.mjs'), 'src', 'matchers', 'specs'];
const cwd = process.argv[2] ?? join(import.meta.dirname, '..');
process.exitCode = spawnSync(process.execPath, args, { cwd, stdio: 'inherit' }).status === 0 ? 0 : 1;
