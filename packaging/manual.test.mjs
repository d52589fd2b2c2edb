import { mkdirSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { manualPages, parsePage, readPage } from '../scripts/markdown.mjs';
import { Project } from './support/project.mjs';
import { assemble, LOG, runnerOf, samplesOf } from './support/samples.mjs';

const ONLY_COMPILED = {
  'docs/guides/connect-and-streams.md#connect': 'It needs Java, so specs/connect/manual.real.test.ts runs it.',
  'docs/guides/connect-and-streams.md#streams': 'It needs Java, so specs/connect/manual.real.test.ts runs it.',
};

const directory = join(import.meta.dirname, 'samples');
const scaffolds = readdirSync(directory, { recursive: true })
  .filter((file) => /\.(ts|mjs)$/.test(file))
  .map((file) => [file, readFileSync(join(directory, file), 'utf8')]);
const samples = [...manualPages, 'examples/README.md'].flatMap((path) => samplesOf(path, readPage(path)));
const files = assemble(samples, Object.fromEntries(scaffolds));

// The guide tells its reader to plant this bug.
const GUIDE = 'testing-an-app/';
for (const file of Object.keys(files).filter((name) => name.startsWith(GUIDE))) {
  files[`planted/${file}`] = files[file].replace(/id: `invoice-.*?`/, 'id: crypto.randomUUID()');
}

const notRun = samples.filter(({ id }) => id in ONLY_COMPILED).map(({ file }) => file);
const testsFor = (runner) =>
  Object.keys(files).filter(
    (file) => file.includes('.test.') && !notRun.includes(file) && runnerOf(files[file]) === runner,
  );

/** With the guide's settings. All files share a worker, but those that mock a module. */
function vitestConfig() {
  const mocks = (file) => files[file].includes('vi.mock(');
  const projects = [true, false].map((isolate) => ({
    extends: true,
    test: {
      name: `isolate-${isolate}`,
      isolate,
      include: testsFor('vitest').filter((file) => mocks(file) === isolate),
    },
  }));
  const own = JSON.stringify({ maxWorkers: 1, testTimeout: 240_000, projects });
  return `import guide from './${GUIDE}vitest.config.ts';\nexport default { test: { ...guide.test, ...${own} } };`;
}

test('a block in another language, and a marker with no sample, are refused', () => {
  expect(() => samplesOf('a.md', parsePage('```typescript\nrun();\n```'))).toThrow("a.md has a block in 'typescript'");
  expect(() => assemble([], { 'a.test.ts': '// SAMPLE a.md#gone' })).toThrow('no such sample');
});

let project;
beforeAll(async () => {
  project = await Project.pinned('manual', 20);
  for (const [file, text] of Object.entries(files)) {
    mkdirSync(dirname(project.path(file)), { recursive: true });
    project.write(file, text);
  }
});

test.for([
  ['TypeScript', /\.ts$/, { types: ['node'] }],
  ['JavaScript', /\.[cm]?js$/, { types: ['node', 'jest'], checkJs: true, noImplicitAny: false }],
])('the samples in %s compile', async ([name, pattern, options]) => {
  const compilerOptions = { module: 'nodenext', skipLibCheck: true, ...options };
  const chosen = Object.keys(files).filter((file) => pattern.test(file));
  project.write(`${name}.json`, JSON.stringify({ compilerOptions, files: chosen }));
  expect(await project.typeErrors(`${name}.json`, '--project')).toEqual([]);
});

describe('run', () => {
  let vitest;
  let jest;
  let node;
  let reports;
  beforeAll(async () => {
    project.write('vitest.config.mjs', vitestConfig());
    project.write('jest.config.json', JSON.stringify({ testMatch: ['**/*.test.cjs'], testTimeout: 240_000 }));
    const reporters = ['--reporter=default', '--reporter=json', '--outputFile=report.json'];
    [vitest, jest, node] = await Promise.all([
      project.attempt('node', ['node_modules/vitest/vitest.mjs', 'run', ...reporters]),
      project.attempt('node', ['node_modules/jest/bin/jest.js', '--runInBand', '--no-cache', ...testsFor('jest')]),
      project.attempt('node', ['--test', ...testsFor('node:test')]),
    ]);
    reports = JSON.parse(project.read('report.json')).testResults;
  });

  const reportOf = (file) => reports.find(({ name }) => name === project.path(file));

  test.for(testsFor('vitest').filter((file) => !file.startsWith('planted/')))('%s passes', (file) => {
    const { status, message, assertionResults } = reportOf(file);
    expect(assertionResults.filter((one) => one.status !== 'passed')).toEqual([]);
    expect(status, message).toBe('passed');
  });

  test('Vitest meets no stray error', () => expect(vitest.output).not.toMatch(/Unhandled/));
  test("Jest's samples pass", () => expect(jest.code, jest.output).toBe(0));
  test("node:test's samples pass", () => expect(node.code, node.output).toBe(0));

  test('the bug that the guide plants is reported as it says', () => {
    const { assertionResults } = reportOf(`planted/${GUIDE}billing.test.ts`);
    expect(assertionResults.slice(0, 3).map(({ status }) => status)).toEqual(['passed', 'failed', 'failed']);
    const shown = readPage('docs/start/testing-an-app.md').blocks.find(({ language }) => language === 'text');
    for (const part of shown.code.split('…')) expect(assertionResults[2].failureMessages[0]).toContain(part.trim());
  });

  test('every sample has run, but for those with a reason', () => {
    const ran = project.read(LOG).split('\n');
    const idle = samples.map(({ id }) => id).filter((id) => !ran.includes(id));
    const advice = 'A sample that is no test by itself needs a scaffold: see packaging/samples/README.md';
    expect(idle.sort(), advice).toEqual(Object.keys(ONLY_COMPILED).sort());
  });
});
