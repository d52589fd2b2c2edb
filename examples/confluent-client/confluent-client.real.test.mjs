import { cpSync, mkdtempSync, rmSync, symlinkSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { exploreCommand, LESSONS } from '../support/explore-command.mjs';

// The client is installed for the specs alone, so the apps are run from a copy that can find it.
const copy = mkdtempSync(join(tmpdir(), 'kafka-double-lessons-'));
cpSync(import.meta.dirname, copy, { recursive: true });
symlinkSync(join(import.meta.dirname, '../../specs/node_modules'), join(copy, 'node_modules'));
afterAll(() => rmSync(copy, { recursive: true }));

describe.for(['classic', 'consumer'])('under the %s group protocol', (protocol) => {
  describe.for(LESSONS)('%s', ([lesson, promise, finding]) => {
    const flags = ['--faults', 'crash', '--expect', promise, '--first', '--env', `GROUP_PROTOCOL=${protocol}`];
    const explore = (file) => exploreCommand(flags, ['node', file], join(copy, lesson));

    test('has its bug found', async () => {
      expect(await explore('buggy.mjs')).toMatchObject({ findings: [{ summary: expect.stringMatching(finding) }] });
    });

    test('passes once corrected', async () => {
      expect(await explore('corrected.mjs')).toMatchObject({ status: 'passed', findings: [] });
    });
  });
});
