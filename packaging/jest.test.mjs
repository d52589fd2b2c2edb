import { beforeAll, describe, expect, test } from 'vitest';
import { expectEntryFilesToRun } from './support/entry-files.mjs';
import { checkOutcomes, readOutcomes } from './support/outcomes.mjs';
import { Project } from './support/project.mjs';
import { expectBugFound, required, withRunner } from './support/readme.mjs';
import { expectWorkingTypes } from './support/types.mjs';

const OWN_CASES = {
  passes: [
    'works under fake timers',
    'lets fake timers come and go while a process runs',
    'loads an app afresh',
    'hands on a row of each',
    'loads under fake timers',
  ],
};
const CONFIG = { setupFilesAfterEnv: ['kafka-double/jest'], testMatch: ['**/*.cases.cjs'], testTimeout: 120_000 };

describe.each([
  // With TypeScript 5, resolving modules as ts-jest does.
  [29, ['--module', 'commonjs', '--moduleResolution', 'node10', '--esModuleInterop']],
  [30, ['--module', 'nodenext']],
])('Jest %i', (version, flags) => {
  let project;
  let outcomes;
  const jest = (...args) => project.attempt('node', ['node_modules/jest/bin/jest.js', '--runInBand', ...args]);

  beforeAll(async () => {
    project = await Project.pinned(`jest-${version}`, 20);
    project.addConfluentClient();
    project.write('jest.config.json', JSON.stringify({ ...CONFIG, cacheDirectory: project.path('cache') }));
    const result = await jest('--json', '--outputFile=report.json', 'jest.cases', 'jest-faked.cases');
    outcomes = readOutcomes(project, 'report.json', result);
  });

  checkOutcomes(() => outcomes, OWN_CASES);

  test.each([20, 26])('runs entry files on Node %i', (node) =>
    expectEntryFilesToRun(project, 'jest', { node, apps: ['none'] }),
  );

  test("runs the README's first example", async () => {
    project.write('readme.cases.cjs', required(withRunner('')));
    expectBugFound(await jest('readme.cases'), /1 failed, 1 passed/);
  });

  test.concurrent('silences a crashed native client', async () => {
    const { code, output } = await project.attempt(process.execPath, [
      'node_modules/jest/bin/jest.js',
      // This makes Jest use a worker, which it ends with a signal.
      '--workerIdleMemoryLimit=4GB',
      'jest-native.cases',
    ]);
    expect(output).toMatch(/Tests: +1 passed, 1 total/);
    expect(code).toBe(0);
  });

  test.concurrent("exits by itself after the crash of an entry file's native client", async () => {
    const { code, output } = await jest('jest-child.cases');
    expect(output).toMatch(/Tests: +1 passed, 1 total/);
    expect([code, output.includes('did not exit')]).toEqual([0, false]);
  });

  test.concurrent('has types for the global expect', () =>
    expectWorkingTypes(project, 'global.ts', "import 'kafka-double/jest';", ...flags, '--types', 'jest'));

  test.concurrent('has types for @jest/globals', () => {
    const imports = "import 'kafka-double/jest';\nimport { expect, test } from '@jest/globals';";
    return expectWorkingTypes(project, 'imported.ts', imports, ...flags, '--types', 'node');
  });
});
