import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { pythonWithClient } from '../../specs/spawn/python.js';
import { exploreCommand, LESSONS } from '../support/explore-command.mjs';

describe.for(LESSONS)('%s', ([lesson, promise, finding]) => {
  const flags = ['--faults', 'crash', '--expect', promise, '--first'];
  const explore = async (file) =>
    exploreCommand(flags, [await pythonWithClient(), file], join(import.meta.dirname, lesson));

  test('has its bug found', async () => {
    expect(await explore('buggy.py')).toMatchObject({ findings: [{ summary: expect.stringMatching(finding) }] });
  });

  test('passes once corrected', async () => {
    expect(await explore('corrected.py')).toMatchObject({ status: 'passed', findings: [] });
  });
});
