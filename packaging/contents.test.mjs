import { readdirSync } from 'node:fs';
import { parse } from 'acorn';
import { beforeAll, expect, inject, test } from 'vitest';
import { Project } from './support/project.mjs';

let project;
let files;
beforeAll(async () => {
  project = await Project.pinned('linters', 20);
  files = readdirSync(project.path('node_modules/kafka-double/dist'), { recursive: true });
});

test('passes publint', async () => {
  const { output } = await project.run('npx', ['--no', '--', 'publint', 'run', '--strict', inject('tarball')]);
  expect(output).not.toMatch(/Warnings|Errors/);
});

test('passes arethetypeswrong', async () => {
  const { output } = await project.run('npx', ['--no', '--', 'attw', inject('tarball')]);
  expect(output).toContain('No problems found');
});

test('holds no test', () => {
  expect(files).toContain('src/index.js');
  expect(files.filter((file) => /\.test\.|(^|\/)testing\//.test(file))).toEqual([]);
});

test('needs no import(), which Jest refuses', () => {
  const imports = (file) => {
    const program = parse(project.read(`node_modules/kafka-double/dist/${file}`), { ecmaVersion: 'latest' });
    return JSON.stringify(program, (_, value) => (typeof value === 'bigint' ? 0 : value)).includes(
      '"type":"ImportExpression"',
    );
  };
  expect(files.filter((file) => file.endsWith('.js') && imports(file))).toEqual([]);
});
