import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { marked } from 'marked';
import { expect, test } from 'vitest';
import { repository } from '../../../scripts/markdown.mjs';
import { toMarkdown, toTerminal } from '../../../src/cli/conformance/render.js';
import { createReport } from '../../../src/cli/conformance/report.js';
import { temporaryDirectory } from '../support/run-command.js';

// Frozen: people store these.
const sample = JSON.parse(readFileSync(join(import.meta.dirname, 'report-v1.sample.json'), 'utf8'));

test('a run gives the report of version 1, in which a spec that is skipped in any way is not run', () => {
  const project = temporaryDirectory();
  writeFileSync(
    join(project, 'a.test.mjs'),
    `const lack = (task) => (task.meta.notApplicable = 'It needs 2 brokers.');
    test('ran', () => {});
    test('broke', () => { throw new Error('NOT_LEADER'); });
    test('too few', ({ task, skip }) => skip(lack(task)));
    test('passed on', ({ task }) => void lack(task));
    test('failed on', ({ task }) => { throw new Error(lack(task)); });
    test('at run time', ({ skip }) => skip());
    test.todo('to do');
    describe.skipIf(true)('suite', () => test('inside', () => {}));`,
  );
  writeFileSync(join(project, 'b.test.mjs'), "throw new Error('did not load');");
  writeFileSync(
    join(project, 'reporter.mjs'),
    `import { resultsReader } from ${JSON.stringify(join(repository, 'src/cli/conformance/vitest-results.ts'))};
    export default class {
      onTestRunEnd = (...all) => console.log(JSON.stringify(resultsReader(process.cwd()).resultsOf(...all)));
    }`,
  );
  const command = [join(repository, 'node_modules/vitest/vitest.mjs'), 'run', '--globals', '--reporter=./reporter.mjs'];
  const { stdout } = spawnSync(process.execPath, command, { cwd: project, encoding: 'utf8' });

  const { kafkaDoubleVersion, startedAt, target, brokerIds } = sample;
  expect(createReport({ kafkaDoubleVersion, startedAt, target, brokerIds }, JSON.parse(stdout))).toMatchObject(sample);
  expect(toTerminal(sample)).toContain(
    'NOT RUN a.test.mjs > suite > inside\n3 not applicable. It needs 2 brokers.\nNot passed',
  );
  expect(toMarkdown(sample)).toContain('| ` a.test.mjs ` | 1 | 1 | 3 | 3 |');
});

test.for([
  [['passed'], true],
  [['passed', 'notApplicable'], true],
  [['notApplicable'], false],
  [['passed', 'notRun'], false],
  [['passed', 'failed'], false],
])('specs that are %j give ok: %s', ([outcomes, ok]) => {
  const specs = outcomes.map((outcome) => ({ outcome }));
  expect(createReport({}, { specs, errors: [] }).ok).toBe(ok);
  expect(createReport({}, { specs, errors: [{ detail: 'unhandled' }] }).ok).toBe(false);
});

test("a spec's name and a broker's error text stay text", () => {
  const text = '`` <img src=x> | [link](x) \u001b[2J\r\u202e\n```\n# heading **bold**';
  const specs = ['passed', 'failed', 'notApplicable', 'notRun'].map((outcome) => ({
    file: `specs/${text}`,
    name: text,
    outcome,
    detail: text,
    firstFailure: text,
    whyTriedTwice: text,
  }));
  const report = { ...sample, target: text, specs };

  const kinds = (markdown) => {
    const found = [];
    marked.walkTokens(marked.lexer(markdown), ({ type }) => void found.push(type));
    return found;
  };
  const harmless = specs.map((spec) => ({
    ...spec,
    file: 'a',
    name: 'a',
    detail: 'a',
    firstFailure: 'a',
    whyTriedTwice: 'a',
  }));
  expect(kinds(toMarkdown(report))).toEqual(kinds(toMarkdown({ ...sample, specs: harmless })));
  for (const output of [toMarkdown(report), toTerminal(report)]) {
    expect(output).toContain('<img src=x> | [link](x) \\u{1b}[2J\\u{d}\\u{202e}');
    expect(output.replaceAll('\n', '')).not.toMatch(/\p{Cc}/u);
  }
});
