import { spawnSync } from 'node:child_process';
import { mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { temporaryDirectory } from '../../test/targets/real/support/temporary-directory.js';

const value = (path) => `import { x } from '${path}.js';\n`;
const type = (path) => `import type { X } from '${path}.js';\n`;

/** Each file with its text, and the rule that it breaks. */
const FILES = [
  ['src/sim/low.ts', ''],
  ['src/targets/real/launch.ts', value('../../sim/low')],
  ['src/kafka/protocol/apis.ts', "import 'node:zlib';"],
  ['test/helper.ts', ''],
  ['matchers/down.ts', value('../src/sim/low')],
  ['matchers/down.test.ts', value('../test/helper')],
  ['src/base/up.ts', type('../sim/low'), 'imports-point-down'],
  ['src/history/required.ts', "require('../sim/low.js');", 'imports-point-down'],
  ['src/stray/file.ts', value('../sim/low'), 'in-no-layer'],
  ['src/sim/here.test.ts', value('./low'), 'test-code-belongs-in-test'],
  ['src/api/helped.ts', value('../../test/helper'), 'no-part-of-the-package'],
  ['src/api/named.ts', "import 'kafka-double';", 'imports-itself-by-name'],
  ['src/kafka/broker/io.ts', "import 'node:fs';", 'the-core-does-no-io'],
  ['src/api/a.ts', value('./b'), 'circle-at-run-time'],
  ['src/api/b.ts', value('./a')],
  ['src/sim/net/a.ts', value('./tls/b')],
  ['src/sim/net/tls/b.ts', type('../a')],
  ['src/sim/time/c.ts', type('../top'), 'circle-between-folders'],
  ['src/sim/top.ts', value('./time/c')],
  ['src/kafka/cluster/broker-node.ts', value('./part'), 'circle-through-broker-node'],
  ['src/kafka/cluster/part.ts', type('./broker-node')],
  ['specs/raw.spec.ts', value('../src/kafka/protocol/apis')],
  ['specs/launches.spec.ts', value('../src/targets/real/launch'), 'specs-use-the-public-api'],
  ['specs/support/launches.ts', value('../../src/targets/real/launch')],
  ['specs/support/inside.ts', value('../../src/sim/low'), 'specs-use-the-public-api'],
];

test('the check fails, and names each broken rule with its file', () => {
  const project = temporaryDirectory();
  for (const [file, text] of FILES) {
    mkdirSync(dirname(join(project, file)), { recursive: true });
    writeFileSync(join(project, file), text);
  }
  const script = join(import.meta.dirname, '../check-imports.mjs');
  const env = { ...process.env, NO_COLOR: '1' };
  const { status, stdout } = spawnSync(process.execPath, [script, project], { encoding: 'utf8', env });
  const broken = [...stdout.matchAll(/error ([\w-]+): (\S+)/g)].map(([, rule, file]) => `${file} ${rule}`);
  const expected = FILES.filter(([, , rule]) => rule).map(([file, , rule]) => `${file} ${rule}`);
  expect(broken.sort()).toEqual(expected.sort());
  expect(status).toBe(1);
});
