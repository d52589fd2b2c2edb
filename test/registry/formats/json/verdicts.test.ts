import { expect, test } from 'vitest';
import { javaPattern } from '../../../../src/registry/formats/json/java-pattern.js';
import { verdict } from '../../support/verdict.js';

// Each verdict is that of Confluent's provider, 8.3.1.

const [string, number] = [{ type: 'string' }, { type: 'number' }];
const draft4 = (schema) => ({ $schema: 'http://json-schema.org/draft-04/schema#', ...schema });
const newer = (schema) => ({ $schema: 'https://json-schema.org/draft/2020-12/schema', ...schema });
const twice = { properties: { from: { $id: 'Place', ...string }, to: { $id: 'Place', ...number } } };
const bytes = (type) => ({ type, 'connect.type': 'bytes' });
const closed = (more) => newer({ type: 'object', unevaluatedProperties: false, ...more });

test.for([
  ['valid', { enum: [1, 1], examples: 1, minLength: -1, required: ['a', 'a'] }],
  ['valid', draft4({ required: [], enum: [] })],
  ['valid', twice],
  ['valid', { definitions: { unused: { type: 'text' } } }],
  ['valid', { items: { $ref: '#/$defs/a' }, definitions: { a: string } }],
  ['invalid', newer(twice)],
  ['invalid', newer({ $defs: { unused: { type: 'text' } } })],
  ['invalid', newer({ items: [string] })],
  ['invalid', draft4({ minimum: 0, exclusiveMinimum: 0 })],
  ['invalid', { title: 1 }],
  ['invalid', { multipleOf: 0 }],
  ['invalid', '{"maxLength":1.0}'],
  ['invalid', { items: { $ref: '#/definitions/List<A>' }, definitions: { 'List<A>': string } }],
  ...['^{.*}$', '[^]', '\\y', '\\u{41}', '\\p{Letter}', '(?<a_b>x)'].map((pattern) => ['invalid', { pattern }]),
])('%s: %j', ([expected, schema]) => {
  expect(verdict('JSON', [schema])).toBe(expected);
});

test.for([
  ['compatible', bytes('number'), bytes('string')],
  ['incompatible', number, bytes('string')],
  ['incompatible', { type: 'array' }, { type: 'array', items: {} }],
  ['incompatible', string, { ...string, minimum: 1 }],
  ['incompatible', '{"enum":[1.0]}', '{"enum":[1]}'],
  ['compatible', { multipleOf: 4 }, { multipleOf: 2 }],
  ['compatible', { oneOf: [string, string] }, { oneOf: [string] }],
  ['compatible', draft4({ minimum: 0 }), draft4({ minimum: 0, exclusiveMinimum: true })],
  ['compatible', { type: 'object' }, { type: 'object', unevaluatedProperties: false }],
  ['incompatible', newer({ type: 'object' }), closed({})],
  [
    'compatible',
    ...[['null', 'string'], 'string'].map((type) => newer({ type, maxLength: 5, enum: ['a'], const: 'a' })),
  ],
  ['compatible', closed({}), closed({ properties: { a: string } })],
  ['incompatible', closed({ $comment: '' }), closed({ $comment: '', properties: { a: string } })],
  ['compatible', newer({ type: ['string', 'null'], maxLength: 1 }), newer({ type: ['string', 'null'], maxLength: 2 })],
  [
    'incompatible',
    newer({ items: { $ref: '#/$defs/a' }, $defs: { a: true } }),
    newer({ items: { $ref: '#/$defs/a' }, $defs: { a: false } }),
  ],
  [
    'compatible',
    newer({ anyOf: [{ $ref: '#/$defs/a' }], $defs: { a: true } }),
    newer({ anyOf: [string, { $ref: '#/$defs/a' }], $defs: { a: true } }),
  ],
])('%s: %j, then %j', ([expected, first, second]) => {
  expect(verdict('JSON', [first, second])).toBe(expected);
});

test.for([
  ['(?i)^eur$', 'EuR', 'usd'],
  ['^a(?i:b)c', 'aBc', 'aBC'],
  ['\\A\\d++\\z', '12', '12\n'],
  ['^\\p{Alpha}\\p{IsGreek}$', 'aβ', 'éβ'],
  ['^[a-z&&[^aeiou]]+$', 'xyz', 'xaz'],
  ['^\\Q1.5\\E\\h[\\w-.]$', '1.5 -', '125 -'],
  ['(?x) ^ a \\# b # A comment', 'a#b', 'a #b'],
  ['^(?<q>[\'"])(?>.)\\k<q>$', '"a"', '"a\''],
])("Java's %s matches %j and not %j", ([source, good, bad]) => {
  expect([good, bad].map((text) => javaPattern(source).test(text))).toEqual([true, false]);
});
