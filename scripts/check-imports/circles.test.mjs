import { spawnSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { temporaryDirectory } from '../../test/targets/real/support/temporary-directory.js';
import { circlesIn } from './circles.mjs';

const circles = (sources) => circlesIn(new Map(Object.entries(sources)));
const value = (path) => `import { x } from '${path}.js';\n`;
const type = (path) => `import type {\n  X,\n} from '${path}.js';\n`;

test('a circle of run-time imports is named by its shortest way', () => {
  expect(
    circles({
      'src/sim/a.ts': value('./b') + value('./c'),
      'src/sim/b.ts': value('./c'),
      'src/sim/c.ts': "export { a } from './a.js';",
    }),
  ).toEqual(['src/sim/a.ts:2: is in a circle of run-time imports: src/sim/c.ts -> src/sim/a.ts']);
});

test('a circle of types may not leave its folder', () => {
  expect(
    circles({
      'src/sim/net/a.ts': type('./b'),
      'src/sim/net/b.ts': type('./a') + type('../time/c'),
      'src/sim/time/c.ts': value('../net/a'),
    }),
  ).toEqual([
    'src/sim/net/a.ts:3: is in a circle between folders: src/sim/net/b.ts -> src/sim/time/c.ts -> src/sim/net/a.ts',
  ]);
});

test('not even a circle of types may pass through BrokerNode', () => {
  expect(
    circles({ 'src/kafka/cluster/a.ts': type('./broker-node'), 'src/kafka/cluster/broker-node.ts': value('./a') }),
  ).toEqual([expect.stringContaining('broker-node.ts:1: is in a circle through BrokerNode')]);
});

test.each([
  ['types within one folder', { 'src/sim/net/a.ts': value('./tls/b'), 'src/sim/net/tls/b.ts': type('../a') }],
  ['a comment', { 'src/sim/a.ts': value('./b'), 'src/sim/b.ts': `// ${value('./a')}` }],
  [
    'two ways to one file',
    { 'src/sim/a.ts': value('./b') + value('./c'), 'src/sim/b.ts': value('./c'), 'src/sim/c.ts': '' },
  ],
])('%s: no complaint', (_name, sources) => {
  expect(circles(sources)).toEqual([]);
});

test('the command fails on a circle', () => {
  const project = temporaryDirectory();
  mkdirSync(join(project, 'src/base'), { recursive: true });
  writeFileSync(join(project, 'src/base/a.ts'), value('./b'));
  writeFileSync(join(project, 'src/base/b.ts'), value('./a'));
  const script = join(import.meta.dirname, '../check-imports.mjs');
  expect(spawnSync(process.execPath, [script, project], { encoding: 'utf8' })).toMatchObject({
    status: 1,
    stderr: 'src/base/a.ts:1: is in a circle of run-time imports: src/base/b.ts -> src/base/a.ts\n',
  });
});
