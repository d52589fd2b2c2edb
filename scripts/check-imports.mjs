// Checks the direction of imports, and their circles. Usage: node scripts/check-imports.mjs [project directory]
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { circlesIn } from './check-imports/circles.mjs';
import { violationsIn } from './check-imports/rules.mjs';

const root = process.argv[2] ?? join(import.meta.dirname, '..');

function sourceFiles(directory) {
  if (!existsSync(join(root, directory))) return [];
  return readdirSync(join(root, directory), { withFileTypes: true }).flatMap((entry) => {
    const path = `${directory}/${entry.name}`;
    if (entry.isDirectory()) return entry.name === 'node_modules' ? [] : sourceFiles(path);
    return /\.[cm]?[jt]s$/.test(entry.name) ? [path] : [];
  });
}

const files = ['src', 'matchers', 'specs'].flatMap(sourceFiles);
const sources = files.map((file) => [file, readFileSync(join(root, file), 'utf8')]);
const violations = [
  ...sources.flatMap(([file, source]) => violationsIn(file, source)),
  ...circlesIn(new Map(sources.filter(([file]) => !file.startsWith('specs/')))),
];
if (files.length === 0) violations.push(`${root} has no source files`);

for (const violation of violations) console.error(violation);
if (violations.length > 0) process.exitCode = 1;
else console.log(`Imports point downwards in all ${files.length} files, in no forbidden circle.`);
