import { isAbsolute, join } from 'node:path';
import { build } from 'rolldown';
import { bundleSpecs } from './bundle-specs.mjs';

const root = join(import.meta.dirname, '..', '..');

const ENTRY_POINTS = [
  'src/index',
  'src/cli/bin',
  'src/cli/conformance/for-specs',
  'src/cli/explore/app-scenario',
  'src/explore/workers/worker',
  'matchers/index',
  'matchers/runners/jest',
  'matchers/runners/node-test',
];
/** Vitest's entry is an ES module. It imports these as CommonJS, so that there is one copy of their state. */
const SHARED_WITH_VITEST = ['src/api/evidence/evidence', 'src/api/start-kafka', 'matchers/runners/support/ledger'];

const isPackage = (id) => !id.startsWith('.') && !isAbsolute(id);

/** Writes the package as a few files, since Node takes four times as long to load one for each source. */
export async function bundle(dir) {
  const run = (input, external, output) =>
    build({
      input,
      external,
      cwd: root,
      platform: 'node',
      output: {
        dir,
        format: 'cjs',
        strict: true,
        esModule: true,
        comments: false,
        charset: 'ascii',
        generatedCode: { symbols: false },
        ...output,
      },
    });
  const sources = Object.fromEntries([...ENTRY_POINTS, ...SHARED_WITH_VITEST].map((name) => [name, `${name}.ts`]));
  // Jest refuses import().
  await run(sources, isPackage, { chunkFileNames: 'chunks/[name].js', dynamicImportInCjs: false });
  const runners = join(dir, 'matchers', 'runners');
  await run('matchers/runners/vitest.mts', (id) => isPackage(id) || id.endsWith('.js'), {
    dir: runners,
    entryFileNames: 'vitest.mjs',
    format: 'esm',
  });
  await run('matchers/runners/vitest-required.cts', './vitest.mjs', {
    dir: runners,
    entryFileNames: 'vitest-required.cjs',
  });
  await bundleSpecs(dir);
}
