import { beforeAll, test } from 'vitest';
import { expectEntryFilesToRun } from './support/entry-files.mjs';
import { Project } from './support/project.mjs';

const TSCONFIG = 'apps/decorated/tsconfig.json';
const SWC = {
  jsc: {
    target: 'es2022',
    parser: { syntax: 'typescript', decorators: true },
    transform: { legacyDecorator: true, decoratorMetadata: true },
  },
};

let project;
beforeAll(async () => {
  project = await Project.pinned('typescript', 20);
});

test.each([20, 26])('tsx loads an entry file on Node %i', (node) =>
  expectEntryFilesToRun(project, 'node', { node, apps: ['typed'], nodeFlags: ['--import', 'tsx'] }),
);

test('ts-node loads an entry file', () =>
  expectEntryFilesToRun(project, 'node', {
    node: 20,
    apps: ['decorated'],
    nodeFlags: ['-r', 'ts-node/register/transpile-only', '-r', 'tsconfig-paths/register'],
    env: { TS_NODE_PROJECT: TSCONFIG },
  }));

test.each([
  ['ts-jest', { tsconfig: TSCONFIG }, ['decorated']],
  ['@swc/jest', SWC, ['decorated', 'typed']],
])('%s loads an entry file', (transformer, options, apps) => {
  const config = {
    setupFilesAfterEnv: ['kafka-double/jest'],
    testMatch: ['**/*.cases.cjs'],
    testTimeout: 120_000,
    transform: { '\\.ts$': [transformer, options] },
    moduleNameMapper: { '^@app/(.*)': '<rootDir>/apps/decorated/$1' },
    cacheDirectory: project.path('cache'),
  };
  const flags = ['--config', JSON.stringify(config)];
  return expectEntryFilesToRun(project, 'jest', { node: 24, apps, flags });
});

test("Vitest's plugins and aliases load an entry file", () => {
  const test = { include: ['*.cases.mjs'], testTimeout: 120_000, alias: { '@app': project.path('apps/decorated') } };
  project.write(
    'vitest.config.mjs',
    `import swc from 'unplugin-swc';
    export default { plugins: [swc.vite(${JSON.stringify({ ...SWC, tsconfigFile: false })})], test: ${JSON.stringify(test)} };`,
  );
  return expectEntryFilesToRun(project, 'vitest', { node: 24, apps: ['decorated'] });
});
