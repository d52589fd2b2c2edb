import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename, dirname } from 'node:path';
import { expect, test } from 'vitest';

/** The JSON that Jest and Vitest both write, and that cases/node-reporter.mjs imitates. */
export function readOutcomes(project, file, { output }, timelines = 'kafka-timelines') {
  if (!existsSync(project.path(file))) throw new Error(`The runner wrote no report:\n${output}`);
  const { testResults } = JSON.parse(project.read(file));
  const tests = testResults.flatMap(({ assertionResults }) => assertionResults);
  return { tests, output, directory: project.path(timelines) };
}

const timelinesIn = (text) => [...new Set([...text.matchAll(/HTML timeline: (.*\.html)/g)].map(([, path]) => path))];
const textOf = ({ failureMessages }) => failureMessages.join('\n');

/** What each case that fails on purpose must say. Its cluster alone has a topic `of-<its first word>`. */
const FAILURES = {
  matcher: /Expected topic "of-matcher" to have[\s\S]*total/,
  exploration: /billing crashed after Produce to invoices[\s\S]*KAFKA_DOUBLE_REPLAY=kd2/,
  timeout: /sleeper is running/,
  overrun: /explore\(\) was still running, and needs a longer timeout/,
  unused: /never fired/,
  text: /only text/,
  assertion: /1 !== 2|Expected value/,
  manual: /by hand/,
  teardown: /never fired/,
  shared: /on a shared cluster/,
  concurrent: /beside another/,
};
const COMMON_PASSES = 13;

/** Declares what must come of cases/common.cjs under any runner, and of the runner's own cases. */
export function checkOutcomes(outcomes, { passes = [], failures = {} }) {
  test('passes what should pass', () => {
    const { tests, output } = outcomes();
    const others = tests.filter(({ title }) => !title.includes('FAILS'));
    expect(
      others.filter(({ status }) => status !== 'passed' && status !== 'skipped'),
      output,
    ).toEqual([]);
    const passed = others.filter(({ status }) => status === 'passed').map(({ title }) => title);
    expect(passed, output).toEqual(expect.arrayContaining(passes));
    expect(passed).toHaveLength(COMMON_PASSES + passes.length);
    expect(output).not.toMatch(/Unhandled|did not exit|DeprecationWarning|torn down|asynchronous activity/);
  });

  test.for(Object.entries({ ...FAILURES, ...failures }))('says where the timeline is: %s', ([word, message]) => {
    const { tests, output, directory } = outcomes();
    const failed = tests.find(({ title }) => title.startsWith(`${word} FAILS`));
    expect(failed?.status, output).toBe('failed');
    expect(textOf(failed)).toMatch(message);
    const paths = timelinesIn(textOf(failed));
    expect(paths, textOf(failed)).toHaveLength(1);
    expect(dirname(paths[0])).toBe(directory);
    expect(basename(paths[0])).toMatch(new RegExp(`^[a-z\\d-]+-${word}-fails[a-z\\d-]+\\.html$`));
    expect(output).toContain(paths[0]);
    const html = readFileSync(paths[0], 'utf8');
    expect(html).toMatch(/^<!doctype html>/);
    expect(html).toContain(`of-${word}`);
  });

  test('leaves no other timeline', () => {
    const { tests, directory } = outcomes();
    const told = tests.filter(({ status }) => status === 'failed').flatMap((one) => timelinesIn(textOf(one)));
    const left = readdirSync(directory).filter((name) => name !== '.gitignore');
    expect(left.sort()).toEqual(told.map((path) => basename(path)).sort());
  });
}
