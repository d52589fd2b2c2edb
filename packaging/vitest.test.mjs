import { beforeAll, describe, test } from 'vitest';
import { expectEntryFilesToRun } from './support/entry-files.mjs';
import { checkOutcomes, readOutcomes } from './support/outcomes.mjs';
import { Project } from './support/project.mjs';
import { expectBugFound, withRunner } from './support/readme.mjs';
import { expectWorkingTypes } from './support/types.mjs';

const OWN_CASES = {
  passes: [
    'works under fake timers',
    'takes mocks and asymmetric matchers',
    'has the same fixture by require',
    'gives a concurrent test its own cluster',
    'is expected to fail',
  ],
  failures: { fixture: /never fired/ },
};
const IMPORTS = `import { expect } from 'vitest';
import { test } from 'kafka-double/vitest';
test('has a fixture', ({ kafka }) => kafka.settle());
test('knows its type', ({ kafka }) => kafka.setle()); // wrong`;

describe.each([
  [3, 20],
  [4, 20],
  [5, 24],
])('Vitest %i on Node %i', (version, node) => {
  let project;
  beforeAll(async () => {
    project = await Project.pinned(`vitest-${version}`, node);
    project.write('vitest.config.mjs', "export default { test: { include: ['*.cases.mjs'], testTimeout: 120_000 } };");
  });

  describe.each(['forks', 'threads'])('in %s', (pool) => {
    let outcomes;
    beforeAll(async () => {
      const reporters = ['--reporter=default', '--reporter=json', `--outputFile=${pool}.json`];
      const args = ['node_modules/vitest/vitest.mjs', 'run', 'vitest.cases', `--pool=${pool}`, ...reporters];
      const result = await project.attempt('node', args, { KAFKA_DOUBLE_TIMELINES: `results/${pool}` });
      outcomes = readOutcomes(project, `${pool}.json`, result, `results/${pool}`);
    });

    checkOutcomes(() => outcomes, OWN_CASES);
  });

  test.each([
    ['forks', node],
    ['threads', 26],
  ])('runs entry files in %s on Node %i', (pool, node) =>
    expectEntryFilesToRun(project, 'vitest', { node, apps: ['typed'], flags: [`--pool=${pool}`] }),
  );

  test("runs the README's first example", async () => {
    project.write(
      'readme.cases.mjs',
      withRunner("import { expect, test } from 'vitest';\nimport 'kafka-double/vitest';"),
    );
    const result = await project.attempt('node', ['node_modules/vitest/vitest.mjs', 'run', 'readme.cases']);
    expectBugFound(result, /1 failed \| 1 passed/);
  });

  test('has types', () => expectWorkingTypes(project, 'typed.mts', IMPORTS, '--module', 'nodenext'));

  test('has types in a CommonJS project', () =>
    expectWorkingTypes(project, 'typed.ts', IMPORTS, '--module', 'nodenext'));
});
