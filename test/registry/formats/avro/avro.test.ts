import avsc from 'avsc';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseSchema } from '../../../../src/registry/formats/parse.js';
import { field, record } from '../../support/rest.js';

const parse = (schema, options = {}) => parseSchema('AVRO', JSON.stringify(schema), [], options);
const problems = (reader, writer) =>
  parse(reader)
    .problemsReading(parse(writer))
    .map(({ kind, path }) => `${kind} ${path}`);
const suit = (symbols, more = {}) => ({ type: 'enum', name: 'Suit', symbols, ...more });
const hash = (size) => ({ type: 'fixed', name: 'Hash', size });
const list = (type) => record([field('next', ['null', 'Order']), field('value', type)]);

test.for([
  ['double', 'long', []],
  ['string', 'bytes', []],
  [{ type: 'long', logicalType: 'timestamp-millis' }, 'int', []],
  ['int', 'long', ['TYPE_MISMATCH /']],
  [['null', 'long'], 'int', []],
  ['int', ['null', 'int'], ['TYPE_MISMATCH /']],
  [['null', 'int'], ['null', 'string'], ['MISSING_UNION_BRANCH /']],
  [{ type: 'map', values: 'int' }, { type: 'map', values: 'long' }, ['TYPE_MISMATCH /values']],
  [suit(['A']), suit(['A', 'B']), ['MISSING_ENUM_SYMBOLS /symbols']],
  [suit(['A'], { default: 'A' }), suit(['A', 'B']), []],
  [hash(4), hash(8), ['FIXED_SIZE_MISMATCH /size']],
  [record([], { name: 'Sale' }), record([]), ['NAME_MISMATCH /name']],
  [record([], { name: 'Sale', aliases: ['Order'] }), record([]), []],
  [record([], { namespace: 'other' }), record([]), []],
  [record([field('b', 'int', { aliases: ['a'] })]), record([field('a', 'int')]), []],
  [record([field('a', ['null', 'int'])]), record([]), ['READER_FIELD_MISSING_DEFAULT_VALUE /fields/0']],
  [record([field('a', ['int', 'null'], { default: null })]), record([]), []],
  [list('long'), list('int'), []],
  [list('int'), list('long'), ['TYPE_MISMATCH /fields/1/type']],
])('%j reading %j finds %j', ([reader, writer, expected]) => {
  expect(problems(reader, writer)).toEqual(expected);
});

test.for([
  [{ type: 'record', fields: [] }],
  [record([field('a', 'Missing')])],
  [record([field('a', 'int'), field('a', 'int')])],
  [record([field('a-b', 'int')])],
  [['int', 'int']],
  [suit(['A', 'A'])],
  [{ type: { type: 'int' } }],
  ['constructor'],
])('%j is invalid', ([schema]) => {
  expect(() => parse(schema)).toThrow(/^Invalid schema of type AVRO, details: ./);
});

test('a default of the wrong type that passes unchecked spoils no other', () => {
  const schema = record([field('a', 'int', { default: 'x' }), field('b', 'int', { default: 2 })]);
  expect([...parse(schema, { validate: false }).encode({ a: 1 })]).toEqual([2, 4]);
  expect(() => parse(schema)).toThrow('the default of the field a, "x", is no int');
});

test('the text is canonical, and keeps numbers as they were written', () => {
  const given =
    '{"fields": [{"default": 9223372036854775807, "type": {"type": "long"}, "name": "a"}], "name": "shop.Order", "type": "record"}';
  expect(parseSchema('AVRO', given).text).toBe(
    '{"type":"record","name":"Order","namespace":"shop","fields":[{"name":"a","type":"long","default":9223372036854775807}]}',
  );
});

test('values are plain, longs are exact, and nothing is dropped', () => {
  const schema = parse(record([field('a', { type: 'array', items: { type: 'long', logicalType: 'time-micros' } })]));
  const value = { a: [-5, 2n ** 62n + 1n] };
  expect(schema.decode(schema.encode(value))).toStrictEqual(value);
  expect(() => schema.encode({ a: ['x'] })).toThrow(/^a\.0 must be .*long.*, but is 'x'/);
  expect(() => schema.encode({ a: [], b: 1 })).toThrow(/only the fields a, but is/);
});

test('a pair is compatible exactly when what one writes, the other reads', () => {
  const primitive = fc.constantFrom('int', 'long', 'double', 'string', 'bytes');
  const leaf = (name) =>
    fc.oneof(
      primitive,
      fc.constantFrom(['A'], ['A', 'B']).map((symbols) => suit(symbols, { name })),
    );
  const fieldOf = (name) =>
    fc.oneof(
      fc.constant([]),
      leaf(`E${name}`).map((type) => [field(name, type)]),
      leaf(`E${name}`).map((items) => [field(name, { type: 'array', items }, { default: [] })]),
      leaf(`E${name}`).map((type) => [field(name, ['null', type], { default: null })]),
    );
  const schema = fc.tuple(fieldOf('a'), fieldOf('b')).map((fields) => record(fields.flat()));
  const samples = (type) => {
    if (Array.isArray(type)) return type.flatMap(samples);
    if (type.items) return samples(type.items).map((item) => [item]);
    return type.symbols ?? [{ null: null, string: 'x', bytes: Buffer.from('x') }[type] ?? (type === 'null' ? null : 1)];
  };
  const verdicts = new Set();
  for (const [reader, writer] of fc.sample(fc.tuple(schema, schema), { seed: 8, numRuns: 600 })) {
    const [read, written] = [reader, writer].map((one) => avsc.Type.forSchema(one));
    const values = [0, 1, 2].map((at) =>
      Object.fromEntries(writer.fields.map(({ name, type }) => [name, samples(type)[at] ?? samples(type)[0]])),
    );
    let isRead = true;
    try {
      for (const value of values) read.fromBuffer(parse(writer).encode(value), read.createResolver(written));
    } catch {
      isRead = false;
    }
    expect(problems(reader, writer).length === 0, JSON.stringify({ reader, writer })).toBe(isRead);
    verdicts.add(isRead);
  }
  expect(verdicts.size).toBe(2);
});

test.for([
  [['null', 'long'], 5, 5],
  [record([field('a', 'Suit'), field('b', suit(['A']))]), { a: 'A', b: 'A' }, { a: 'A', b: 'A' }],
  [record([field('a', suit(['A'], { namespace: '' })), field('b', 'Suit')]), { a: 'A', b: 'A' }, { a: 'A', b: 'A' }],
  [record([field('a', 'double', { default: 'NaN' })]), {}, { a: Number.NaN }],
  [['int', 'long'], { long: 5 }, { long: 5 }],
  [record([field('a', suit(['A'])), field('b', { type: 'Suit' })]), { a: 'A', b: 'A' }, { a: 'A', b: 'A' }],
  [
    record([field('a', ['int', 'null'], { default: null }), field('b', ['int', 'null'], { default: 1 })]),
    { a: 2 },
    { a: 2, b: 1 },
  ],
])('%j writes %j and reads %j', ([schema, written, read]) => {
  expect(parse(schema).decode(parse(schema).encode(written))).toEqual(read);
});
