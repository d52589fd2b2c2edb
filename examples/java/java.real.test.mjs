import { join } from 'node:path';
import { expect, test } from 'vitest';
import { javaCommand } from '../../specs/support/java-command.js';
import { exploreCommand } from '../support/explore-command.mjs';

/** A JVM takes a second to start, so only its writes are struck. */
const FLAGS = ['--faults', 'crash', '--only', 'Produce', '--expect', 'at-least-once', '--first'];
const explore = async (file) => exploreCommand(FLAGS, (await javaCommand(join(import.meta.dirname, file), [])).flat());

test('committing first loses an order', async () => {
  const summary = expect.stringMatching(/is lost if java crashed after OffsetCommit/);
  expect(await explore('Buggy.java')).toMatchObject({ findings: [{ summary }] });
});

test('committing last loses none', async () => {
  expect(await explore('Corrected.java')).toMatchObject({ status: 'passed', findings: [] });
});
