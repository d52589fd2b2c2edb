import { readdirSync, readFileSync } from 'node:fs';
import { isAbsolute, join, posix, relative, resolve, sep } from 'node:path';
import { build } from 'rolldown';

const root = join(import.meta.dirname, '..', '..');
const FOR_SPECS = 'src/cli/conformance/for-specs';
const OWN_ENTRIES = { 'kafka-double': 'src/index.js', 'kafka-double/vitest': 'matchers/runners/vitest.mjs' };

const inProject = (path) => relative(root, path).replaceAll(sep, '/');

function specFiles() {
  return readdirSync(join(root, 'specs'), { withFileTypes: true })
    .filter((entry) => entry.isDirectory() && entry.name !== 'node_modules')
    .flatMap(({ name }) => readdirSync(join(root, 'specs', name)).map((file) => `specs/${name}/${file}`))
    .filter((file) => file.endsWith('.spec.ts'));
}

/** Has the specs use the package's own build, so that they bring no second copy of it. */
function useBuiltPackage() {
  const source = readFileSync(join(root, `${FOR_SPECS}.ts`), 'utf8');
  const offered = [...source.matchAll(/from '(.+)'/g)].map(([, path]) => posix.join(FOR_SPECS, '..', path));
  // Every file that is written lies two directories down in dist/conformance.
  const built = (file) => ({ id: `../../../${file}`, external: 'absolute' });
  return {
    name: 'use-built-package',
    resolveId(id, importer) {
      if (!importer || isAbsolute(id)) return null;
      if (Object.hasOwn(OWN_ENTRIES, id)) return built(OWN_ENTRIES[id]);
      if (!id.startsWith('.')) return { id, external: true };
      const path = inProject(resolve(importer, '..', id));
      if (!path.startsWith('src/')) return null;
      if (offered.includes(path)) return built(`${FOR_SPECS}.js`);
      return this.error(`${inProject(importer)} imports ${path}. Export that from ${FOR_SPECS}.ts.`);
    },
  };
}

/** Writes what `kafka-double conformance` has Vitest run. Nothing else loads it. */
export async function bundleSpecs(dist) {
  const dir = join(dist, 'conformance');
  const common = { cwd: root, platform: 'node', makeAbsoluteExternalsRelative: false };
  const files = [...specFiles(), 'specs/support/global-setup.ts'];
  await build({
    ...common,
    input: Object.fromEntries(files.map((file) => [file.replace(/\.ts$/, ''), file])),
    plugins: [useBuiltPackage()],
    output: { dir, comments: false, entryFileNames: '[name].mjs', chunkFileNames: 'specs/support/[name].mjs' },
  });
  await build({
    ...common,
    input: 'src/cli/conformance/vitest-process.mts',
    external: ['vitest/node'],
    output: { dir, comments: false, entryFileNames: 'vitest-process.mjs' },
  });
}
