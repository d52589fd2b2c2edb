import { existsSync, readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { expect, test } from 'vitest';
import { manualPages, parsePage, readPage, repository } from './markdown.mjs';

const SHIPPED_PAGES = ['README.md', 'CHANGELOG.md', 'examples/README.md', ...manualPages];
const REPOSITORY_PAGES = [
  'packaging/README.md',
  'packaging/samples/README.md',
  'specs/COVERAGE.md',
  'specs/README.md',
  'specs/differential/README.md',
  'test/README.md',
];

// npm packs these three whatever `files` says.
const { files } = JSON.parse(readFileSync(join(repository, 'package.json'), 'utf8'));
const packed = ['README.md', 'LICENSE', 'package.json', ...files];
const isPacked = (path) =>
  !path.split('/').includes('node_modules') && packed.some((entry) => `${path}/`.startsWith(`${entry}/`));

function resolves(link, from) {
  if (/^[a-z]+:/.test(link)) return true;
  const [file, anchor] = link.split('#').map(decodeURIComponent);
  const path = file ? posix.join(posix.dirname(from), file) : from;
  if (path.startsWith('..') || !existsSync(join(repository, path))) return false;
  if (isPacked(from) && !isPacked(path)) return false;
  return anchor === undefined || (path.endsWith('.md') && readPage(path).anchors.includes(anchor));
}

const broken = ({ links }, from) => links.filter((link) => !resolves(link, from));

test.for(SHIPPED_PAGES)('every relative link of %s resolves inside the package', (path) => {
  expect(isPacked(path)).toBe(true);
  expect(broken(readPage(path), path)).toEqual([]);
});

test.for(REPOSITORY_PAGES)('every relative link of %s resolves', (path) => {
  expect(broken(readPage(path), path)).toEqual([]);
});

test('only a page that is not shipped may link to a file that is not', () => {
  const page = parsePage('[shipped](../examples/demo) [not shipped](../src/index.ts)');
  expect(broken(page, 'docs/README.md')).toEqual(['../src/index.ts']);
  expect(broken(page, 'specs/README.md')).toEqual([]);
});

test("the manual's index lists every page", () => {
  const listed = ['docs/README.md', ...readPage('docs/README.md').links.map((link) => `docs/${link}`)];
  expect(manualPages.filter((path) => !listed.includes(path))).toEqual([]);
});

test('a missing file or anchor is found, in a table too, and code is no link', () => {
  const page = parsePage(`
[fine](time.md#waits) [wrong](time.md#wait) [own](#rules) [not own](#waits) \`[code](nowhere.md)\`

| Page |
|---|
| [gone](gone.md) |
`);
  expect(broken(page, 'docs/concepts/calls.md')).toEqual(['time.md#wait', '#waits', 'gone.md']);
});
