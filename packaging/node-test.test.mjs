import { beforeAll, describe, expect, test } from 'vitest';
import { expectEntryFilesToRun } from './support/entry-files.mjs';
import { checkOutcomes, readOutcomes } from './support/outcomes.mjs';
import { Project } from './support/project.mjs';
import { expectWorkingTypes } from './support/types.mjs';

const OWN_CASES = {
  passes: ['works under fake timers', 'takes mocks'],
  failures: { after: /never fired/, parent: /1 subtest failed/ },
};
const IMPORTS = `import { test } from 'node:test';
import { expect } from 'kafka-double/node-test';
test('has its context', withKafka((_kafka, t) => t.diagnostic(t.name)));
expect(1).toBe(1); // wrong`;

describe.each([20, 24])('node:test on Node %i', (node) => {
  let project;
  let outcomes;
  beforeAll(async () => {
    project = await Project.pinned('node-test', node);
    const reporters = Object.entries({ spec: 'stdout', './node-reporter.mjs': 'report.json' }).flatMap(
      ([name, destination]) => [`--test-reporter=${name}`, `--test-reporter-destination=${destination}`],
    );
    const result = await project.attempt('node', ['--test', ...reporters, 'node.cases.mjs']);
    outcomes = readOutcomes(project, 'report.json', result);
  });

  checkOutcomes(() => outcomes, OWN_CASES);

  test.each(node === 20 ? [20] : [node, 26])('runs entry files on Node %i', (node) =>
    expectEntryFilesToRun(project, 'node', { node, apps: node === 20 ? ['none'] : ['typed', 'none'] }),
  );

  test('skips what the target cannot do', () => {
    expect(outcomes.output).toMatch(/is skipped .*# The option "now" is not possible on the jvm target/);
  });

  test("points to the test's own line", () => {
    const { failureMessages } = outcomes.tests.find(({ title }) => title.startsWith('matcher FAILS'));
    expect(failureMessages[0].match(/^ +at .*/m)[0]).toContain('common.cjs');
  });

  test('has types', () => expectWorkingTypes(project, 'typed.mts', IMPORTS, '--module', 'nodenext'));
});
