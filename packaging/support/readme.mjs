import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { repository } from './commands.mjs';

const readme = readFileSync(join(repository, 'README.md'), 'utf8');
const firstBlock = (language, text = readme) =>
  new RegExp(`^\`\`\`${language}\\n([\\s\\S]*?)^\`\`\``, 'm').exec(text)[1];

export const example = firstBlock('js');

/** What its install command names besides kafka-double. */
export const companions = /npm install --save-dev (.*) git\+/.exec(firstBlock('sh'))[1].split(' ');

export const required = (source) => source.replace(/^import (\{.*\}) from ('.*');$/gm, 'const $1 = require($2);');

/** With other imports for `test` and `expect`. */
export const withRunner = (imports) => `${imports}\n${example.replace(/^import \{ (test|expect) \} .*\n/gm, '')}`;

/** One test passes, and the other prints what the README shows, where only the token may differ. */
export function expectBugFound({ code, output }, counts) {
  const shown = firstBlock('text', readme.slice(readme.indexOf(example))).split('\n');
  const lines = shown.map((line) =>
    line
      .trim()
      .replace(/^ExplorationError: /, '')
      .replace(/(=kd2:|HTML timeline: ).*|billing\.test\..*/, '$1'),
  );
  for (const line of lines) if (line !== '…') expect(output).toContain(line);
  expect(output).toMatch(counts);
  expect(code).toBe(1);
}
