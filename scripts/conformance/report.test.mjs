import { spawnSync } from 'node:child_process';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { marked } from 'marked';
import { expect, test } from 'vitest';
import { temporaryDirectory } from '../../test/targets/real/support/temporary-directory.js';
import { repository } from '../markdown.mjs';
import { toMarkdown, toTerminal } from './render.mjs';
import { createReport } from './report.mjs';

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
  const command = [join(repository, 'node_modules/vitest/vitest.mjs'), 'run', '--globals'];
  const { status, stdout } = spawnSync(
    process.execPath,
    [...command, `--reporter=${join(import.meta.dirname, 'reporter.mjs')}`],
    {
      cwd: project,
      encoding: 'utf8',
      env: { ...process.env, KAFKA_DOUBLE_TARGET: sample.target, KAFKA_DOUBLE_REPORT: project },
    },
  );

  const report = JSON.parse(readFileSync(join(project, 'report.json'), 'utf8'));
  expect(report).toMatchObject({ ...sample, kafkaDoubleVersion: expect.any(String), startedAt: expect.any(String) });
  expect(stdout).toContain('NOT RUN a.test.mjs > suite > inside\n3 not applicable. It needs 2 brokers.\nNot passed');
  expect(readFileSync(join(project, 'report.md'), 'utf8')).toContain('| ` a.test.mjs ` | 1 | 1 | 3 | 3 |');
  expect(status).toBe(1);
});

test.for([
  [['passed'], true],
  [['passed', 'notApplicable'], true],
  [['notApplicable'], false],
  [['passed', 'skipped'], false],
  [['passed', 'pending'], false],
  [['passed', 'failed'], false],
])('specs that are %j give ok: %s', ([states, ok]) => {
  const tests = states.map((state) => ({
    meta: () => (state === 'notApplicable' ? { notApplicable: 'why' } : {}),
    result: () => ({ state, errors: [] }),
  }));
  const module = { errors: () => [], children: { allTests: () => tests, allSuites: () => [] } };
  expect(createReport({}, [module], []).ok).toBe(ok);
  expect(createReport({}, [module], [new Error('unhandled')]).ok).toBe(false);
});

test("a spec's name and a broker's error text stay text", () => {
  const text = '`` <img src=x> | [link](x) \u001b[2J\r\u202e\n```\n# heading **bold**';
  const specs = ['passed', 'failed', 'notApplicable', 'notRun'].map((outcome) => ({
    file: `specs/${text}`,
    name: text,
    outcome,
    detail: text,
    firstFailure: text,
  }));
  const report = { ...sample, target: text, specs };

  const kinds = (markdown) => {
    const found = [];
    marked.walkTokens(marked.lexer(markdown), ({ type }) => void found.push(type));
    return found;
  };
  const harmless = specs.map((spec) => ({ ...spec, file: 'a', name: 'a', detail: 'a', firstFailure: 'a' }));
  expect(kinds(toMarkdown(report))).toEqual(kinds(toMarkdown({ ...sample, specs: harmless })));
  for (const output of [toMarkdown(report), toTerminal(report)]) {
    expect(output).toContain('<img src=x> | [link](x) \\u{1b}[2J\\u{d}\\u{202e}');
    expect(output.replaceAll('\n', '')).not.toMatch(/\p{Cc}/u);
  }
});
