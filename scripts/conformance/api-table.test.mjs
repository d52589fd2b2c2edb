import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { repository } from '../markdown.mjs';
import { ranges, rowsOf, withTable } from './api-table.mjs';
import { SERVED_APIS } from './served-apis.ts';

const page = readFileSync(join(repository, 'specs/COVERAGE.md'), 'utf8');

test('the table has every API and version that a broker serves; if not, npm run generate:api-table', () => {
  const served = SERVED_APIS.map(({ key, api, versions }) => [String(key), api, ranges(versions)]);
  expect(rowsOf(page).map((cells) => cells.slice(0, 3))).toEqual(served);
});

test('a row names the files that send the most versions, and the versions that none sends', () => {
  const file = (name, versions, source = '') => ({
    file: `specs/${name}.spec.ts`,
    requests: { Fetch: Object.fromEntries(versions.map((version) => [version, true])) },
    source,
  });
  const served = [
    { key: 1, api: 'Fetch', versions: [4, 5, 6, 7, 8, 9] },
    { key: 2, api: 'ListOffsets', versions: [1] },
  ];
  const files = [file('a', [4]), file('b', [4]), file('c', [4], "'Fetch'"), file('d', [4, 8]), file('refused', [3])];
  expect(rowsOf(withTable(page, served, files))).toEqual([
    ['1', 'Fetch', '4–9', '5–7, 9', '[d](d.spec.ts), [c](c.spec.ts), [a](a.spec.ts) and 1 more'],
    ['2', 'ListOffsets', '1', '1', ''],
  ]);
});
