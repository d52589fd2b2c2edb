import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { manualLink } from '../../src/explore/findings/manual-link.js';
import { REMEDIES } from '../../src/explore/findings/patterns.js';

test.for(Object.keys(REMEDIES))('the link of %s leads to a section with its remedy', (cause) => {
  const [page, anchor] = manualLink(cause).split('#');
  expect(readFileSync(page, 'utf8')).toMatch(new RegExp(`^## ${anchor}\\n[^#]*\\*\\*Remedy`, 'm'));
});
