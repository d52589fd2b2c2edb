import { expect, test, vi } from 'vitest';
import { toMarkdown, toTerminal } from '../../../src/cli/conformance/render.js';
import { createReport } from '../../../src/cli/conformance/report.js';
import { chooseSecondTry, withSecondTry } from '../../../src/cli/conformance/second-try.js';

vi.mock('../../../src/cli/conformance/unsteady-specs.js', () => ({
  UNSTEADY_SPECS: [{ reason: 'It wobbles.', specs: { a: ['suite > [a] (b > c)? ’', 'one', 'two', 'same', 'bad'] } }],
}));

const spec = (name, outcome, detail, file = 'a') => ({ file, name, outcome, ...(detail && { detail }) });
const resultsOf = (specs, errors = []) => ({ specs, errors });
const merged = (first, second) => createReport({ target: 'jvm' }, withSecondTry(first, second));

test('a spec that is not on the list gets no second try, and cannot pass by one', () => {
  const first = resultsOf([spec('other', 'failed', 'why'), spec('one', 'failed', 'why', 'b'), spec('one', 'passed')]);
  expect(chooseSecondTry(first)).toBeUndefined();
  expect(withSecondTry(first, resultsOf([spec('other', 'passed'), spec('one', 'passed', '', 'b')]))).toEqual(first);
});

test('only the listed specs that failed are chosen, whatever is in their names', () => {
  const specs = [
    spec('suite > [a] (b > c)? ’', 'failed'),
    spec('one', 'failed'),
    spec('two', 'passed'),
    spec('other', 'failed'),
  ];
  const { files, namePattern } = chooseSecondTry(resultsOf(specs));
  const names = ['suite [a] (b > c)? ’', 'one', 'one more', 'two', 'other'];
  expect([files, names.filter((name) => new RegExp(namePattern).test(name))]).toEqual([['a'], names.slice(0, 2)]);
});

test('a spec that passes late counts as passed, and is shown with its first failure and its reason', () => {
  const report = merged(
    resultsOf([spec('same', 'passed'), spec('same', 'failed', 'a race')]),
    resultsOf([spec('same', 'failed', 'not asked'), spec('same', 'passed')]),
  );
  expect(report).toMatchObject({ target: 'jvm', ok: true, totals: { passed: 2, failed: 0, notRun: 0 } });
  expect(report.specs).toEqual([
    spec('same', 'passed'),
    { ...spec('same', 'passed'), firstFailure: 'a race', whyTriedTwice: 'It wobbles.' },
  ]);
  expect(toTerminal(report)).toBe(
    'PASSED ONLY AT THE SECOND TRY a > same\n    a race\n\n' +
      'Every spec that applies passed: 2 passed. 1 passed only at the second try.',
  );
  expect(toMarkdown(report)).toMatch(/## Passed only at the second try\s+### ` a > same `[^#]+It wobbles[^#]+a race/);
});

test('a spec that fails twice fails the run, with both failures', () => {
  const report = merged(
    resultsOf([spec('fine', 'passed'), spec('bad', 'failed', 'one way')]),
    resultsOf([spec('bad', 'failed', 'another')]),
  );
  expect(report).toMatchObject({ ok: false, specs: [{}, { firstFailure: 'one way', detail: 'another' }] });
  expect(toTerminal(report)).toContain('FAILED TWICE a > bad\n    another');
  expect(toMarkdown(report)).toMatch(/## Failed\s+### ` a > bad `[^#]+one way[^#]+another/);
});

test.for([
  ['is not run', resultsOf([spec('bad', 'notRun')])],
  ['does not apply', resultsOf([spec('bad', 'notApplicable', 'why')])],
  ['is gone', resultsOf([])],
])('a spec that %s at the second try has still failed', ([, second]) => {
  const first = resultsOf([spec('bad', 'failed', 'why')]);
  expect(withSecondTry(first, second)).toEqual(first);
});

test('an error outside the specs fails the run, in either try', () => {
  const [failed, passed, errors] = [[spec('bad', 'failed', 'why')], [spec('bad', 'passed')], [{ detail: 'hook' }]];
  expect(merged(resultsOf(failed, errors), resultsOf(passed))).toMatchObject({ ok: false, errors });
  expect(merged(resultsOf(failed), resultsOf(passed, errors))).toMatchObject({ ok: false, errors });
});
