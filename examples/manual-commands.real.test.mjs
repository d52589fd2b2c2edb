// Runs each `sh` block of the manual that begins "# In examples/…", and holds its output against the block that follows.
import { execFile } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, symlinkSync } from 'node:fs';
import { delimiter, dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { manualPages, readPage, repository } from '../scripts/markdown.mjs';
import { pythonWithClient } from '../specs/spawn/python.js';
import { temporaryDirectory } from '../test/targets/real/support/temporary-directory.js';

const NPX = `npx() { if [ "$1" = kafka-double ]; then shift; node "$REPOSITORY/dist/src/cli/bin.js" "$@"; else "$@"; fi; }`;

const commands = ['README.md', ...manualPages].flatMap((page) =>
  readPage(page).blocks.flatMap(({ language, code }, index, blocks) => {
    const folder = language === 'sh' && /^# In (examples\/\S+)/.exec(code)?.[1];
    return folder ? [{ page, folder, code, shown: blocks[index + 1].code }] : [];
  }),
);

/** A copy that finds the packages of the repository, of the specs and of the example itself. */
function copyOf(folder) {
  let copy = temporaryDirectory();
  for (const owner of ['.', 'specs', folder]) {
    copy = join(copy, 'app');
    mkdirSync(copy);
    const packages = join(repository, owner, 'node_modules');
    if (existsSync(packages)) symlinkSync(packages, join(copy, 'node_modules'));
  }
  cpSync(join(repository, folder), copy, { recursive: true, filter: (path) => !path.endsWith('node_modules') });
  return copy;
}

test('the README and the guides have commands', () => expect(commands.length).toBeGreaterThan(5));

test.for(commands)('$page shows what its command prints', async ({ folder, code, shown }) => {
  const programs = [dirname(await pythonWithClient()), join(repository, 'node_modules', '.bin')];
  const PATH = [...programs, process.env.PATH].join(delimiter);
  const env = { ...process.env, PATH, REPOSITORY: repository, KAFKA_DOUBLE_TARGET: 'double' };
  const { exitCode, output } = await new Promise((resolve) => {
    execFile('bash', ['-ec', `${NPX}\n${code}`], { cwd: copyOf(folder), env }, (error, stdout, stderr) =>
      resolve({ exitCode: error?.code, output: stdout + stderr }),
    );
  });
  for (const part of shown.split(/…|\n/)) expect(output).toContain(part.trim());
  expect(exitCode).toBe(1);
});
