import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { Registry } from '../../../src/sim/loader/registry.js';
import { nodeSource } from '../../../src/sim/loader/sources/node.js';
import { vitestSource } from '../../../src/sim/loader/sources/vitest.js';
import { PROGRAMS } from './programs.mjs';
import { fakeHost, project } from './support.mjs';

const LOG = 'globalThis.log = (...values) => console.log(JSON.stringify(values));';

describe.each([
  ["Node's", nodeSource],
  ["Vite's", vitestSource],
])('with %s modules, each start does what Node does with', (_, source) => {
  test.each(Object.entries(PROGRAMS))('%s', async (_, files) => {
    const cwd = project({ ...files, 'log.cjs': LOG });
    const entry = join(cwd, Object.keys(files)[0]);
    const expected = execFileSync(process.execPath, ['--no-warnings', '-r', './log.cjs', entry], {
      cwd,
      encoding: 'utf8',
    });
    onTestFinished(() => vi.unstubAllGlobals());

    for (let start = 0; start < 2; start++) {
      let output = '';
      vi.stubGlobal('log', (...values) => {
        output += `${JSON.stringify(values)}\n`;
      });
      await new Registry(source(), fakeHost()).runMain(entry);
      // Vite gives an anonymous default export a name of its own.
      expect(output.replaceAll('__vite_ssr_export_default__', 'default')).toBe(expected);
    }
  });
});
