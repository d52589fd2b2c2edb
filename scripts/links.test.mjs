import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { manualPages, parsePage, readPage, repository } from './markdown.mjs';

const READMES = ['README.md', 'examples/README.md', 'specs/README.md', 'packaging/README.md'];

function resolves(link, from) {
  if (/^[a-z]+:/.test(link)) return true;
  const [file, anchor] = link.split('#').map(decodeURIComponent);
  const path = file ? join(dirname(from), file) : from;
  if (path.startsWith('..') || !existsSync(join(repository, path))) return false;
  return anchor === undefined || (path.endsWith('.md') && readPage(path).anchors.includes(anchor));
}

const broken = ({ links }, from) => links.filter((link) => !resolves(link, from));

test.for([...READMES, ...manualPages])('every relative link of %s resolves', (path) => {
  expect(broken(readPage(path), path)).toEqual([]);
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
