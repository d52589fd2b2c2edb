import { expect, test } from 'vitest';
import { field, record, restApi } from '../../support/rest.js';
import { verdict } from '../../support/verdict.js';

// Each verdict is that of Confluent's provider, 8.3.1.

const one = (type, more = {}) => record([field('a', type, more)]);
const line = (type = 'int', more = {}) => record([field('count', type)], { name: 'Line', ...more });
const state = { type: 'enum', name: 'State', symbols: ['NEW'] };
const both = (first, second, more = {}) => record([field('a', first, more), field('b', second)]);

test.for([
  ['invalid', one('long', { default: '1' })],
  ['invalid', one('int', { default: 2 ** 31 })],
  ['invalid', one('boolean', { default: null })],
  ['invalid', one({ type: 'array', items: 'int' }, { default: [0.5] })],
  ['invalid', one(line(), { default: {} })],
  ['invalid', one(['null', 'int'], { default: 'none' })],
  ['invalid', '{"type":"record","name":"A","fields":[{"name":"a","type":"int","default":1.0}]}'],
  ['invalid', record([], { namespace: 'my-shop' })],
  ['invalid', both(line(), line('long'))],
  ['invalid', both('State', state, { default: 'NEW' })],
  ['valid', one(['null', 'int'], { default: 1 })],
  ['valid', one(state, { default: 'UNLISTED' })],
  ['valid', one('float', { default: '-Infinity' })],
  ['valid', one('int', { order: 'DESCENDING' })],
  ['valid', both(['null', 'Line'], line(), { default: null })],
  ['valid', both(line(), line('int', { doc: 'Again' }))],
  ['valid', both({ ...state, namespace: '' }, 'State')],
  ['valid', '// A count\n{"type": /* small */ "int", "see": "http://shop.test"}'],
])('%s: %j', ([expected, schema]) => {
  expect(verdict('AVRO', [schema])).toBe(expected);
});

test.for([
  ['same', record([], { aliases: ['A', 'B'] }), record([], { aliases: ['shop.B', 'A'] })],
  ['same', { type: 'int', x: 1, y: 2 }, { y: 2, x: 1, type: 'int' }],
  ['same', both('Line', line()), both(line(), 'shop.Line')],
  ['compatible', one('int'), one('int', { doc: 'New' })],
  ['compatible', record([]), one(['null', 'string'], { default: 'x' })],
  ['incompatible', record([]), one(['null', 'string'], { default: 'x' }), { normalize: true }],
  ['invalid', record([]), one(['null', { type: 'array', items: 'int' }], { default: [1] }), { normalize: true }],
  ['incompatible', both('int', 'int'), record([field('c', 'int', { aliases: ['a', 'b'] })])],
  ['same', one('Line'), one(line()), { referenced: { 'shop.Line': line() } }],
  ['invalid', one('Line'), one(line('long')), { referenced: { 'shop.Line': line() } }],
])('%s: %j, then %j', ([expected, first, second, options]) => {
  expect(verdict('AVRO', [first, second], options)).toBe(expected);
});

test('a generated class, which inlines its references and names none, finds its version', () => {
  const { register, submit } = restApi();
  register('line', line());
  const { id } = register('a', one('Line'), { references: [{ name: 'shop.Line', subject: 'line', version: 1 }] });
  expect(submit('/subjects/a', one(line()))).toMatchObject({ id, version: 1 });
  expect(register('a', one(line()))).toMatchObject({ id, version: 1 });
  expect(submit('/subjects/a', one(line('long')))).toBe(40403);
});

test('only a new schema is validated, and only unless its config says not to', () => {
  const { register, submit, put, del } = restApi();
  const legacy = one('string', { default: null });
  expect(register('a', legacy)).toBe(42201);
  put('/config', { validateNewSchemas: false });
  const { id } = register('a', legacy);
  del('/config');
  expect([register('a', legacy).id, submit('/subjects/a', legacy).id, register('b', legacy)]).toEqual([id, id, 42201]);
  put('/mode/c', { mode: 'IMPORT' });
  expect(register('c', legacy, { id }).id).toBe(1);
});
