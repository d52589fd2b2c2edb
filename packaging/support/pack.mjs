import { cpSync, existsSync, mkdtempSync, realpathSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { nodeOf, repository, run } from './commands.mjs';

/** The working tree as a repository of its own, so that neither an old build nor a missing commit can mislead. */
async function snapshot(directory) {
  const listing = ['ls-files', '-z', '--cached', '--others', '--exclude-standard'];
  const { stdout } = await run('git', listing, { cwd: repository });
  for (const file of stdout.split('\0')) {
    if (file && existsSync(join(repository, file))) cpSync(join(repository, file), join(directory, file));
  }
  const settings = ['user.name=test', 'user.email=test@example.invalid', 'commit.gpgsign=false'];
  const git = (...args) => run('git', [...settings.flatMap((one) => ['-c', one]), ...args], { cwd: directory });
  await git('init');
  await git('add', '--all');
  await git('commit', '--no-verify', '--message', 'Snapshot');
}

/** Packs once for all tests. They work outside the repository, where none of its dependencies can be found. */
export default async function pack({ provide }) {
  provide('nodes', { 20: nodeOf(20), 24: nodeOf(24), 26: nodeOf(26) });
  const workspace = realpathSync(mkdtempSync(join(tmpdir(), 'kafka-double-package-')));
  const cleanUp = () => rmSync(workspace, { recursive: true, force: true });
  try {
    const source = join(workspace, 'source');
    await snapshot(source);
    symlinkSync(join(repository, 'node_modules'), join(source, 'node_modules'));
    const { stdout } = await run('npm', ['pack', '--pack-destination', workspace], { cwd: source });
    provide('workspace', workspace);
    provide('tarball', join(workspace, stdout.trim().split('\n').at(-1)));
    provide('gitUrl', `git+${pathToFileURL(source)}`);
  } catch (error) {
    cleanUp();
    throw error;
  }
  return cleanUp;
}
