import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { cluster } from '../../api/support/cluster.js';
import { project } from '../loader/support.mjs';

/** Prints what `report` gives, once the child has had time to save its code. */
const main = (report) =>
  `Promise.resolve(${report}).then((it) => setTimeout(() => console.log(JSON.stringify(it)), 2000))`;

async function start(cwd, ...flags) {
  return JSON.parse(await (await cluster()).spawn(process.execPath, [...flags, 'main.js'], { cwd }).result());
}

test("a Node child's second start does not look for the files of its packages again", async () => {
  const cwd = project({
    'node_modules/a/index.js': "module.exports = require('b')",
    'node_modules/b/index.js': 'module.exports = 1',
    'main.js': main("[require('a'), Object.keys(require('module')._pathCache).some((key) => key.startsWith('b\\0'))]"),
  });
  expect([await start(cwd), await start(cwd)]).toEqual([
    [1, true],
    [1, false],
  ]);
});

test('a file that was edited between two starts runs as it is now, even with the same length', async () => {
  const cwd = project({ 'value.js': 'module.exports = 1', 'main.js': main("require('./value')") });
  expect(await start(cwd)).toBe(1);
  writeFileSync(join(cwd, 'value.js'), 'module.exports = 2');
  expect(await start(cwd)).toBe(2);
});

test('modules behave as Node has them behave, at the first start and from the cache', async () => {
  const cwd = project({
    'place.js': "#!/usr/bin/env node\n'use strict'; exports.at = new Error().stack.match(/place.js:\\d+:\\d+/)[0]",
    'lazy.js': "module.exports = import('./esm.mjs').then(({ one }) => one)",
    'esm.mjs': 'export const one = 1',
    'untyped.js': 'export const two = 2',
    'main.js': main(`Promise.all([require('./place').at, require('./lazy'), require('./untyped').two,
      require.main === module, this === exports, module.children.length])`),
  });
  const expected = ['place.js:2:28', 1, 2, true, true, 3];
  expect([await start(cwd), await start(cwd)]).toEqual([expected, expected]);
});
