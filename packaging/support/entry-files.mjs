import { expect, inject } from 'vitest';

/** Each runner's command for cases/entry-files.cjs, and how many of those cases it runs whatever the apps. */
const RUNNERS = {
  vitest: { args: ['node_modules/vitest/vitest.mjs', 'run', 'vitest-entry.cases'], cases: 3 },
  jest: { args: ['node_modules/jest/bin/jest.js', '--runInBand', 'jest-entry.cases'], cases: 3 },
  node: { args: ['--test-reporter=spec', 'node-entry.cases.mjs'], cases: 2 },
};

/** `apps` names the TypeScript apps that must load, or is `['none']`. */
export async function expectEntryFilesToRun(project, runner, { node, apps, nodeFlags = [], flags = [], env }) {
  const { args, cases } = RUNNERS[runner];
  const { output } = await project.run(inject('nodes')[node], [...nodeFlags, ...args, ...flags], {
    APPS: apps.join(),
    ...env,
  });
  expect(output.match(/Tests:? +(\d+) passed|pass (\d+)/)?.slice(1), output).toContain(String(cases + apps.length));
  expect(output).not.toMatch(/Unhandled|did not exit|ExperimentalWarning|torn down/);
}
