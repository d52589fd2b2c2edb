import { spawnSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { temporaryDirectory } from '../../test/targets/real/support/temporary-directory.js';
import { violationsIn } from './rules.mjs';

test.each([
  ['src/kafka/cluster/a.ts', "import { b } from '../broker/b.js';", 'src/kafka/broker is above src/kafka/cluster'],
  ['src/base/a.ts', "import type {\n  B,\n} from '../kafka/protocol/b.js';", 'src/kafka/protocol is above src/base'],
  ['src/sim/a.ts', "export * from '../intercept/b.js';", 'src/intercept is above src/sim'],
  ['src/targets/real/a.ts', "await import('../../api/b.js');", 'src/api is above src/targets'],
  ['src/history/a.ts', "const b = require('../sim/b.js');", 'src/sim is above src/history'],
  ['src/cli/a.ts', "import '../index.js';", 'src/index is above src/cli'],
  ['src/index.ts', "export { b } from '../matchers/b.js';", 'matchers is above src/index'],
  ['src/api/a.ts', "import { b } from 'kafka-double';", 'by relative paths'],
  ['src/api/a.ts', "import { b } from '../../test/b.js';", 'no part of the built package'],
  ['src/kafka/cluster/a.test.ts', '', 'is test code'],
  ['src/stray/a.ts', '', 'is in no layer'],
  ['src/kafka/protocol/a.ts', "import fs from 'node:fs';", 'the core does no I/O'],
  ['src/kafka/cluster/a.ts', "import net from 'net';", 'the core does no I/O'],
  ['src/kafka/broker/a.ts', "import { setTimeout } from 'node:timers/promises';", 'the core does no I/O'],
  ['src/kafka/broker/a.ts', "const url = 'http://a'; Math.random();", 'uses Math.random'],
  ['src/kafka/cluster/a.ts', "import { randomUUID } from 'node:crypto';", 'uses randomUUID'],
  ['specs/a.spec.ts', "import { b } from '../src/kafka/cluster/b.js';", 'only the public API'],
  ['specs/a.spec.ts', "import { b } from '../src/targets/real/launch.js';", 'only the public API'],
  ['specs/support/a.ts', "import { b } from '../../src/api/b.js';", 'only the public API'],
  ['specs/a.spec.ts', "import { b } from '../matchers/to-have-records.js';", 'only the public API'],
])('%s may not have: %s', (file, source, problem) => {
  expect(violationsIn(file, source)).toEqual([expect.stringContaining(problem)]);
});

test.each([
  ['src/kafka/broker/a.ts', "import { b } from '../cluster/b.js'; import { c } from './c.js';"],
  ['matchers/a.ts', "import { b } from '../src/index.js';"],
  ['src/kafka/protocol/a.ts', "import { gzipSync } from 'node:zlib';"],
  ['src/sim/a.ts', "import net from 'node:net'; Math.random();"],
  ['src/kafka/cluster/a.ts', "// Not Math.random\n/*\nimport '../broker/b.js';\n*/"],
  ['matchers/a.test.ts', "import { b } from '../test/b.js';"],
  ['specs/a.spec.ts', "import { b } from 'kafka-double';\nimport { c } from '../src/kafka/protocol/apis.js';"],
  ['specs/support/a.ts', "import { b } from '../../src/targets/real/launch.js';"],
])('%s may have: %s', (file, source) => {
  expect(violationsIn(file, source)).toEqual([]);
});

test('the command fails, naming the file and the line', () => {
  const project = temporaryDirectory();
  mkdirSync(join(project, 'src/base'), { recursive: true });
  writeFileSync(join(project, 'src/base/a.ts'), "// Upwards\n\nimport '../kafka/cluster/b.js';\n");
  const script = join(import.meta.dirname, '../check-imports.mjs');
  expect(spawnSync(process.execPath, [script, project], { encoding: 'utf8' })).toMatchObject({
    status: 1,
    stderr: "src/base/a.ts:3: imports '../kafka/cluster/b.js', but src/kafka/cluster is above src/base\n",
  });
});
