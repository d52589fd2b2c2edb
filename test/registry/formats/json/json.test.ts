import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseSchema } from '../../../../src/registry/formats/parse.js';

const parse = (schema, references = {}) =>
  parseSchema(
    'JSON',
    JSON.stringify(schema),
    Object.entries(references).map(([name, one]) => ({ name, text: JSON.stringify(one) })),
  );
const found = (reader, writer) => reader.problemsReading(writer).map(({ kind, path }) => `${kind} ${path}`);
const [string, integer, number] = [{ type: 'string' }, { type: 'integer' }, { type: 'number' }];
const open = (properties, more = {}) => ({ type: 'object', properties, ...more });
const closed = (properties, more = {}) => open(properties, { additionalProperties: false, ...more });
const tree = (value) => open({ value, children: { type: 'array', items: { $ref: '#' } } });

test.for([
  [number, integer, []],
  [integer, number, ['TYPE_NARROWED #']],
  [string, number, ['TYPE_CHANGED #']],
  [{}, string, []],
  [{ ...string, maxLength: 5 }, string, ['MAX_LENGTH_ADDED #/maxLength']],
  [{ ...number, minimum: 2 }, { ...number, minimum: 1 }, ['MINIMUM_INCREASED #/minimum']],
  [{ ...number, multipleOf: 0.1 }, { ...number, multipleOf: 0.3 }, ['MULTIPLE_OF_CHANGED #/multipleOf']],
  [{ ...string, pattern: 'a' }, { ...string, pattern: 'b' }, ['PATTERN_CHANGED #/pattern']],
  [{ enum: [1] }, { enum: [1, 2] }, ['ENUM_ARRAY_NARROWED #/enum']],
  [{ ...string, enum: ['a', 'b'] }, { ...string, enum: ['a'] }, []],
  [string, { ...string, enum: ['a'] }, []],
  [
    { ...string, enum: ['a'] },
    { ...string, enum: ['b'] },
    ['COMBINED_TYPE_SUBSCHEMAS_CHANGED #', 'ENUM_ARRAY_CHANGED #/allOf/0/enum'],
  ],
  [{ type: ['null', 'string'] }, string, []],
  [{ oneOf: [string] }, { oneOf: [string, number] }, ['SUM_TYPE_NARROWED #']],
  [{ oneOf: [number, string, { type: 'null' }] }, { oneOf: [string, integer] }, []],
  [{ not: number }, { not: integer }, ['NOT_TYPE_EXTENDED #/not']],
  [open({ a: string }), open({}), ['OPTIONAL_PROPERTY_ADDED_TO_OPEN_CONTENT_MODEL #/properties/a']],
  [open({}), open({ a: string }), []],
  [closed({ a: string }), closed({}), []],
  [closed({}), closed({ a: string }), ['PROPERTY_REMOVED_FROM_CLOSED_CONTENT_MODEL #/properties/a']],
  [
    closed({ a: string }, { required: ['a'] }),
    closed({}),
    ['REQUIRED_PROPERTY_ADDED_TO_UNOPEN_CONTENT_MODEL #/properties/a'],
  ],
  [closed({ a: { ...string, default: '' } }, { required: ['a'] }), closed({}), []],
  [open({ a: string }, { required: ['a'] }), open({ a: string }), ['REQUIRED_ATTRIBUTE_ADDED #/required/a']],
  [closed({}), open({}), ['ADDITIONAL_PROPERTIES_REMOVED #/additionalProperties']],
  [open({ ab: string }), open({}, { patternProperties: { '^a': string } }), []],
  [open({}, { dependencies: { a: ['b'] } }), open({}), ['DEPENDENCY_ARRAY_ADDED #/dependencies/a']],
  [{ items: [string, string] }, { items: [string] }, ['ITEM_ADDED_TO_OPEN_CONTENT_MODEL #/items/1']],
  [{ items: string, uniqueItems: true }, { items: string }, ['UNIQUE_ITEMS_ADDED #/uniqueItems']],
  [tree(number), tree(integer), []],
  [
    tree(integer),
    tree(number),
    ['TYPE_NARROWED #/properties/value', 'TYPE_NARROWED #/properties/children/items/properties/value'],
  ],
])('%j reading %j finds %j', ([reader, writer, expected]) => {
  expect(found(parse(reader), parse(writer))).toEqual(expected);
});

test.for([
  ['by file name', {}, 'total.json', {}],
  [
    'relative to an $id',
    { $id: 'https://shop.test/order.json' },
    'total.json',
    { $id: 'https://shop.test/total.json' },
  ],
  ['from a schema whose $id is a URN', { $id: 'urn:shop:order' }, 'total.json', {}],
  ['by a URL', {}, 'https://shop.test/total.json', { $id: 'https://shop.test/total.json' }],
  ['by a name that is not its $id', {}, 'total.json', { $id: 'urn:shop:total' }],
])('a reference is followed %s', ([, own, name, theirs]) => {
  const order = (type) =>
    parse(open({ total: { $ref: `${name}#/definitions/amount` } }, own), {
      [name]: { ...theirs, definitions: { amount: type } },
    });
  expect(found(order(integer), order(number))).toEqual(['TYPE_NARROWED #/properties/total']);
  expect(() => order(integer).encode({ total: 0.5 })).toThrow('/total must be integer');
});

test.for([
  ['http://json-schema.org/draft-04/schema#', { maximum: 1, exclusiveMaximum: true }, 1],
  ['http://json-schema.org/draft-06/schema#', { exclusiveMaximum: 1 }, 1],
  ['https://json-schema.org/draft/2019-09/schema', { unevaluatedProperties: false }, { a: 1 }],
  ['https://json-schema.org/draft/2020-12/schema', { prefixItems: [string] }, [1]],
])('%s is understood', ([$schema, keywords, value]) => {
  const schema = parse({ $schema, ...keywords });
  expect(() => schema.encode(value)).toThrow(/must/);
});

test.for([[{ type: 'text' }], [{ required: 'a' }], [{ $ref: 'missing.json' }], [{ pattern: '(' }], [[]]])(
  '%j is invalid',
  ([schema]) => {
    expect(() => parse(schema)).toThrow(/^Invalid schema of type JSON, details: ./);
  },
);

test('a compatible reader accepts every value that the writer does', () => {
  const leaf = fc.constantFrom(
    string,
    integer,
    number,
    { ...number, maximum: 1 },
    { ...string, enum: ['a'] },
    { type: ['string', 'null'] },
  );
  const schema = fc
    .tuple(
      fc.record({ a: leaf, b: leaf }, { requiredKeys: [] }),
      fc.subarray(['a', 'b']),
      fc.constantFrom(true, false, string),
    )
    .map(([properties, required, additionalProperties]) =>
      parse(open(properties, { required: required.filter((name) => name in properties), additionalProperties })),
    );
  const leaves = [undefined, null, 'a', 'b', 0.5, 1, 2];
  const values = leaves.flatMap((a) =>
    leaves.flatMap((b) => [
      { a, b },
      { a, b, c: 1 },
    ]),
  );
  const accepts = (one, value) => {
    try {
      return Boolean(one.encode(value));
    } catch {
      return false;
    }
  };
  const all = fc
    .sample(schema, { seed: 8, numRuns: 40 })
    .map((one) => ({ one, accepted: values.map((value) => accepts(one, value)) }));
  const pairs = all.flatMap((reader) =>
    all.flatMap((writer) =>
      reader.one !== writer.one && found(reader.one, writer.one).length === 0 ? [[reader, writer]] : [],
    ),
  );
  expect(pairs.length).toBeGreaterThan(40);
  for (const [reader, writer] of pairs) {
    const lost = values.filter((_, at) => writer.accepted[at] && !reader.accepted[at]);
    expect(lost, `${reader.one.text} reading ${writer.one.text}`).toEqual([]);
  }
});

test.for([
  [{ pattern: '^\\p{L}$' }, 'é', '1'],
  [{ pattern: '^\\_$' }, '_', 'a'],
  [{ pattern: '(?i)^a$' }, 'A', 'b'],
  [open({ a: { $id: 'A', ...string }, id: { $id: 'A', ...number } }), { a: '', id: 1 }, { id: '' }],
  [tree(integer), { children: [{ value: 1 }] }, { children: [{ value: 0.5 }] }],
  [{ items: { $ref: '#/$defs/a', maxLength: 1 }, definitions: { a: string } }, ['ab'], [1]],
  [{ ...string, nullable: true }, 'a', null],
  [{ $async: true, ...string }, 'a', 1],
  [open({ nullable: { nullable: true, minimum: 1 } }), { nullable: 1 }, { nullable: 0 }],
])('%j takes %j and not %j', ([schema, good, bad]) => {
  expect(parse(schema).decode(parse(schema).encode(good))).toEqual(good);
  expect(() => parse(schema).encode(bad)).toThrow(/must/);
});
