import { expect, test } from 'vitest';
import { readInputFile } from '../../../src/cli/explore/input-file.js';
import { fileWith } from '../support/run-command.js';

const read = (content) => readInputFile(fileWith(content, 'orders.jsonl'));
const ROWS = [
  { key: 'é', value: { total: 5, note: 'a  b' } },
  { key: 'b', value: 'text' },
];
const LINES = ROWS.map((row) => JSON.stringify(row));
const CLEAN = `${LINES.join('\n')}\n`;

test.for([
  ['clean', CLEAN],
  ['with CRLF and no last line end', LINES.join('\r\n')],
  ['with blank lines and a comment', `\n// orders\n${LINES.join('\n\n  ')}\n\n`],
  ['with a BOM', `\ufeff${CLEAN}`],
  ['in UTF-16', Buffer.from(`\ufeff${CLEAN}`, 'utf16le')],
  ['as jq prints it', ROWS.map((row) => JSON.stringify(row, null, 2)).join('\n')],
  ['as one list', JSON.stringify(ROWS, null, 2)],
  ['as a dump', ROWS.map((row, offset) => JSON.stringify({ topic: 'old', ...row, offset })).join('\n')],
])('a file %s gives the same records', ([, content]) => {
  expect(read(content)).toEqual([
    { key: 'é', value: '{"total":5,"note":"a  b"}', headers: {} },
    { key: 'b', value: 'text', headers: {} },
  ]);
});

test('bare values have no key, and keep their digits', () => {
  expect(read('{"sensor": "a", "value": 9007199254740993}\n1.50\nnull')).toEqual([
    { value: '{"sensor":"a","value":9007199254740993}' },
    { value: '1.50' },
    { value: null },
  ]);
});

test('a record has all its fields', () => {
  expect(read('{"key": 7, "value": null, "headers": {"try": 2}, "partition": 1, "timestamp": 5}')).toEqual([
    { key: '7', value: null, headers: { try: '2' }, partition: 1, timestamp: 5 },
  ]);
});

test.for([
  ['\n', 'has no record.'],
  [`${LINES[0]}\n{"key": "b", "value": 1\n${LINES[1]}`, 'line 2: this is not JSON'],
  [`${LINES[0]}\r\n\r\nkey,value`, 'line 3: this is not JSON: Unexpected token'],
  [`[\n${LINES[0]},\n{key: 1}\n]`, 'line 3: this is not JSON'],
  [`${LINES[0]}\n{"total": 5}`, 'line 2: it is a bare value, after records'],
  ['{"key": "a", "value": 1, "header": {}}', 'line 1: a record has no field "header"'],
  ['{"value": 1, "partition": -1}', 'line 1: "partition" must be a whole number'],
  ['{"value": 1, "headers": []}', 'line 1: "headers" must be an object'],
])('%j is refused', ([content, message]) => {
  expect(() => read(content)).toThrow(message);
});

test('a file over the limit is refused', () => {
  expect(() => read(Buffer.alloc(10 * 1024 * 1024 + 1, '1\n'))).toThrow('is over 10 MB');
});

test('a file in Latin-1 is refused, with the first line that cannot be read', () => {
  expect(() => read(Buffer.from(CLEAN, 'latin1'))).toThrow('line 1: this is not UTF-8. Save the file as UTF-8.');
});
